// Which ops a query means, the likeliest first. The search box and the table's filter both ask `opdocSearch`.
"use strict";
{
  const folder = new URL(".", document.currentScript.src);

  const fold = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const lastPart = (name) => name.slice(name.lastIndexOf(".") + 1);
  const wordsOf = (text) =>
    text.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " ").toLowerCase().match(/\d+d(?![a-z])|\p{L}+|\p{N}+/gu) ?? [];
  const nameWordsOf = (name) => wordsOf(name.replace(/[Vv]\d$/, "").replace(/(\dD)(?=[A-Z])/, "$1 "));
  const stem = (word) => word.replace(/(?<=...)(ies|ied|ing|ed|(?<!s)s|es)$/, "").replace(/(?<=...)[ey]$/, "").replace(/(?<=..)([dgmnpt])\1$/, "$1");

  // Whether one letter added, dropped or changed, or two swapped, makes the two the same.
  const isTypo = (typed, word) => {
    if (typed.length < 4 || Math.abs(typed.length - word.length) > 1) return false;
    let at = 0;
    while (at < typed.length && typed[at] === word[at]) at++;
    const [rest, wanted] = [typed.slice(at), word.slice(at)];
    const swapped = rest[1] + rest[0] + rest.slice(2);
    return [rest.slice(1), swapped].includes(wanted) || [rest, rest.slice(1)].includes(wanted.slice(1));
  };

  const append = (map, key, value) => map.get(key)?.push(value) ?? map.set(key, [value]);

  const prepare = (index, glossary) => {
    // A term is a stem, after the glossary has had its say. `termsByWord` grows into the vocabulary.
    const meanings = new Map(
      Object.entries(glossary.meanings).flatMap(([meaning, words]) => words.split(" ").map((word) => [stem(word), meaning.split(" ").map(stem)])),
    );
    const meaningOf = (word) => meanings.get(stem(word)) ?? [stem(word)];
    const termsByWord = new Map();
    const termsOf = (words) => words.flatMap((word) => termsByWord.get(word) ?? termsByWord.set(word, meaningOf(word)).get(word));
    const [slight, special] = [glossary.slight, glossary.special].map((words) => new Set(termsOf(words.split(" "))));
    const empty = new Set(glossary.empty.split(" "));

    // A title is one of an op's names. The words of a Python module help to find it, but need not be typed.
    const title = (name, trust) => {
      const terms = termsOf(nameWordsOf(lastPart(name)));
      const weights = terms.map((term) => (slight.has(term) || empty.has(term) ? 0.25 : special.has(term) ? 2 : 1));
      return { name, trust, terms, weights, context: termsOf(wordsOf(name.slice(0, -lastPart(name).length))) };
    };

    const leading = new Map(); // For each op, the functions in which it does the main work.
    for (const [name, [op]] of Object.entries(index.calls)) append(leading, op, name);

    const opsByTerm = new Map();
    const ops = index.ops.map(([name, page, summary, python, java, family, status, preferred, standing]) => {
      const titles = [title(name, 1), ...python.map((one) => title(one, index.calls[one]?.[0] === name ? 0.97 : 0.85))];
      if (fold(lastPart(java[0])) !== fold(name)) titles.push(title(lastPart(java[0]), 0.85));
      for (const one of leading.get(name) ?? []) if (!python.includes(one)) titles.push({ ...title(one, 0.7), isPart: true });
      if (Object.hasOwn(glossary.phrases, name)) titles.push(...glossary.phrases[name].split(", ").map((one) => title(one, 0.97)));
      const said = termsOf(wordsOf(summary).filter((word) => !empty.has(word)));
      const op = { name, page, summary, python, java, family, status, preferred, standing, titles, said, folded: fold(name) };
      op.kind = termsOf(wordsOf(family));
      for (const term of new Set([said, op.kind, ...titles.flatMap((one) => [one.terms, one.context])].flat())) append(opsByTerm, term, op);
      return op;
    });
    const byName = new Map(ops.map((op) => [op.name, op]));
    const functions = Object.entries(index.calls).map(([name, built]) => ({
      name, lower: name.toLowerCase(), end: fold(lastPart(name)), ops: built.map((one) => byName.get(one)),
    })).sort((a, b) => a.name.length - b.name.length);

    // Hits for a query that is a name, from the surest kind to the least sure.
    function* named(query) {
      const bare = query.replace(/^(tf\.)?(compat\.v\d\.)?(raw_ops|ops|graph)\.|^(tf\.compat\.v\d|np|numpy|torch)\./i, "");
      const [folded, lower] = [fold(bare), bare.toLowerCase().replace(/^tensorflow\./, "tf.")];
      const alike = ops.filter((op) => op.folded === folded);
      // Words with spaces between them may spell an obscure op's name by chance.
      const isToday = (op) => !op.preferred && !op.status && (op.standing >= 0 || !bare.includes(" "));
      const built = function* ({ name, end, ops: own }) {
        // `tf.linspace` does with many ops what LinSpace does alone.
        if (!own[0].python.includes(name)) yield* ops.filter((op) => op.folded === end && isToday(op)).map((op) => ({ op }));
        yield* own.map((op) => ({ op, note: op.python.includes(name) ? name : `part of ${name}` }));
      };
      const inJava = (isMeant) => ops.flatMap((op) => op.java.filter(isMeant).map((one) => ({ op, note: `Java: ${one}` })));

      if (byName.has(bare)) yield { op: byName.get(bare) };
      if (bare.includes(".")) {
        const path = bare.replace(/^tf\./, "");
        for (const one of functions.filter(({ name }) => name === `tf.${path}`)) yield* built(one);
        yield* inJava((name) => name === path || (path.includes(".op.") || path.startsWith("op.")) && name.endsWith(path));
        for (const one of functions.filter((one) => one.lower === lower || one.lower.endsWith(`.${lower}`))) yield* built(one);
        yield* inJava((name) => name.toLowerCase() === path.toLowerCase());
        const begun = functions.filter((one) => one.lower.startsWith(lower) || one.lower.startsWith(`tf.${lower}`));
        yield* begun.map(({ name, ops: [op] }) => ({ op, note: name }));
        if (fold(lastPart(bare))) yield* named(lastPart(bare));
        return;
      }
      yield* alike.filter(isToday).map((op) => ({ op }));
      const ends = functions.filter(({ name, end }) => end === folded && !/[A-Z].*\./.test(name)); // Not methods.
      const standsFor = ends.filter(({ name, ops: [op] }) => op.python.includes(name));
      yield* standsFor.slice(0, 1).map(({ name, ops: [op] }) => ({ op, note: name }));
      yield* alike.filter((op) => op.preferred || op.status).flatMap((op) => [byName.get(op.preferred) ?? op, op]).map((op) => ({ op }));
      if (/\s/.test(bare)) return;
      yield* inJava((name) => lastPart(name) === bare && /[A-Z]/.test(bare));
      for (const one of ends) yield* standsFor.includes(one) ? [{ op: one.ops[0], note: one.name }] : built(one);
    }

    // A word that nothing has or starts with may be two run together, as `tfrecord` is.
    const parts = (word) => {
      if (meaningOf(word).every((term) => opsByTerm.has(term)) || [...termsByWord.keys()].some((one) => one.startsWith(word))) return [word];
      const at = [...word].findLastIndex((_, at) => at > 1 && termsByWord.has(word.slice(0, at)) && word.length - at > 2 && termsByWord.has(word.slice(at)));
      return at < 0 ? [word] : [word.slice(0, at), word.slice(at)];
    };

    // For each word of the query, the terms that it may stand for, and how surely.
    const readings = (query) => {
      const all = nameWordsOf(query).flatMap(parts);
      const telling = all.filter((word) => !empty.has(word));
      const words = telling.length ? telling : all;
      return words.flatMap((word, position) => {
        const terms = meaningOf(word);
        const isKnown = terms.every((term) => opsByTerm.has(term));
        if (isKnown && terms.length > 1) return terms.map((term) => new Map([[term, 1]]));
        const options = new Map();
        for (const [other, meant] of termsByWord) {
          const isBegun = other.startsWith(word) && (!isKnown || position === words.length - 1);
          if (isBegun || (!isKnown && isTypo(word, other))) for (const term of meant) options.set(term, isKnown ? 0.5 : 0.8);
        }
        return [isKnown ? options.set(terms[0], 1) : options];
      });
    };

    const sureness = (options, terms) => terms.reduce((best, term) => Math.max(best, options.get(term) ?? 0), 0);

    // The share of the query's neighbouring words that are neighbours in `terms` too.
    const inOrder = (wanted, terms) =>
      wanted.filter((options, at) => at && terms.some((term, place) => options.has(term) && wanted[at - 1].has(terms[place - 1]))).length /
      (wanted.length - 1 || 1);

    // Hits for a query that is words. An op scores for how much of the query it has, and how much of a title that is.
    const described = (query) => {
      const wanted = readings(query);
      const holders = wanted.map((options) => new Set([...options.keys()].flatMap((term) => opsByTerm.get(term) ?? [])));
      const rarities = holders.map(({ size }) => Math.log(2 + ops.length / (size + 8)));
      const whole = rarities.reduce((sum, one) => sum + one, 0);
      const folded = fold(query);
      const hits = [];
      for (const op of ops) {
        const share = holders.reduce((sum, own, at) => sum + own.has(op) * rarities[at], 0) / whole;
        const spelling = op.folded.startsWith(folded) ? 10 : op.folded.includes(folded) ? 6 : isTypo(folded, op.folded) ? 9 : 0;
        if (!(share > 0.4) && !spelling) continue;
        const elsewhere = wanted.map((options) =>
          Math.max(0.6 * sureness(options, op.said), 0.45 * sureness(options, op.kind), ...op.titles.map((one) => 0.7 * one.trust * sureness(options, one.terms))),
        );
        let best = { score: spelling && spelling + (3 * folded.length) / op.folded.length };
        for (const one of op.titles) {
          const has = wanted.map((options, at) => Math.max(sureness(options, one.terms), 0.9 * sureness(options, one.context), elsewhere[at]));
          const coverage = has.reduce((sum, each, at) => sum + each * rarities[at], 0) / whole;
          const typed = one.terms.map((term) => Math.max(...wanted.map((options) => options.get(term) ?? 0)));
          const fit = typed.reduce((sum, each, at) => sum + each * one.weights[at], 0) / one.weights.reduce((sum, each) => sum + each, 0);
          const score = one.trust * (10 * coverage + 4 * fit);
          if (score > best.score) best = { score, note: one.name.includes(".") ? (one.isPart ? "part of " : "") + one.name : "" };
        }
        const isUnaskedFor = (term) => special.has(term) && !wanted.some((options) => options.has(term));
        const phrasing = Math.max(inOrder(wanted, op.said), inOrder(wanted, op.titles[0].terms)) * Math.min(wanted.length - 1, 3);
        const score = best.score + 0.7 * phrasing + op.standing - op.titles[0].terms.filter(isUnaskedFor).length - op.name.length / 100;
        hits.push({ op, note: best.note, score, isWhole: share > 0.999 || spelling > 0 });
      }
      hits.sort((a, b) => b.score - a.score);
      // An op that lacks a word is offered only if it is about as good as the best.
      return hits.filter(({ isWhole, score }) => isWhole || (score > 5 && score > hits[0].score - 1.5));
    };

    return (typed) => {
      const query = typed.replace(/\(.*$/, "").trim();
      if (!fold(query)) return [];
      const hits = new Map();
      const words = /^[\w.]+$/.test(query) ? query.replace(/^tf\.(compat\.v\d\.|raw_ops\.)?/i, "") : query;
      for (const { op, note } of [...named(query), ...described(words)]) {
        const warning = op.status === "removed" ? "Removed" : op.status ? "Deprecated" : !note && op.preferred && `See also ${op.preferred}`;
        if (!hits.has(op)) hits.set(op, { op, note: warning || note || op.family });
      }
      return [...hits.values()];
    };
  };

  const load = (name) =>
    new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement("script"), { src: new URL(name, folder), onload, onerror })));

  // Gives a function from a query to its hits. The index is loaded when it is first wanted.
  let ready;
  window.opdocSearch = () => (ready ??= Promise.all(["search-index.js", "glossary.js"].map(load)).then(() => prepare(opdocIndex, opdocGlossary)));
}
