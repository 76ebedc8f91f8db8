// Search as you type. The index is loaded when the box is first used.
"use strict";
if (document.querySelector(".search")) {
  const root = document.currentScript.dataset.root;
  const box = document.querySelector(".search");
  const input = box.querySelector("input");
  const popup = box.querySelector(".hits");
  const list = box.querySelector("[role=listbox]");
  const status = box.querySelector("[role=status]");
  const MOST_SHOWN = 20;

  const fold = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

  const prepare = ([name, page, summary, pythonNames, family, isDeprecated]) => ({
    name, page, summary, pythonNames, family, isDeprecated,
    folded: fold(name),
    nameWords: ` ${wordsOf(name.replace(/([a-z])([A-Z])|([A-Z\d])([A-Z][a-z])/g, "$1$3 $2$4")).join(" ")}`,
    summaryWords: ` ${wordsOf(summary).join(" ")}`,
    python: pythonNames.map((one) => one.toLowerCase()),
    pythonEnds: pythonNames.map((one) => fold(one.split(".").at(-1))),
  });

  let loading;
  const load = () =>
    (loading ??= new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: `${root}_static/search-index.js` });
      script.onload = () => resolve(window.opdocIndex.map(prepare));
      script.onerror = reject;
      document.head.append(script);
    }));

  // Whether one letter added, dropped or changed, or two swapped, makes the two the same.
  const isTypo = (typed, name) => {
    let at = 0;
    while (at < typed.length && typed[at] === name[at]) at++;
    const [rest, wanted] = [typed.slice(at), name.slice(at)];
    const swapped = rest[1] + rest[0] + rest.slice(2);
    return [rest.slice(1), swapped].includes(wanted) || [rest, rest.slice(1)].includes(wanted.slice(1));
  };

  // Ways to match, the best first.
  const testsFor = (query) => {
    const name = query.replace(/^(tf\.)?(raw_ops|ops|graph)\.|\(.*$/gi, "");
    const [folded, lower, words] = [fold(name), name.toLowerCase(), wordsOf(name)];
    const starts = words.map((word) => ` ${word}`);
    const stems = words.map((word) => ` ${word.replace(/(?<=...)(ing|ication|ion|e?s|e|y)$/, "")}`);
    return !folded ? [] : [
      (op) => op.name === name,
      (op) => op.folded === folded,
      (op) => op.python.includes(lower) || op.python.includes(`tf.${lower}`),
      (op) => op.pythonEnds.includes(folded),
      (op) => op.folded.startsWith(folded) && !/[a-z]/.test(op.name.charAt(folded.length)), // Conv2D before Convert.
      (op) => op.folded.startsWith(folded),
      (op) => starts.every((start) => op.nameWords.includes(start)),
      (op) => op.folded.includes(folded),
      (op) => op.python.some((one) => one.includes(lower)),
      (op) => op.summaryWords.includes(starts.join("")),
      (op) => stems.every((stem) => op.nameWords.includes(stem) || op.summaryWords.includes(stem)),
      (op) => folded.length > 3 && Math.abs(folded.length - op.folded.length) < 2 && isTypo(folded, op.folded),
    ];
  };

  const find = (ops, query) => {
    const tests = testsFor(query);
    return ops
      .map((op) => ({ op, rank: tests.findIndex((test) => test(op)) }))
      .filter(({ rank }) => rank >= 0)
      .sort((a, b) => a.rank - b.rank || a.op.isDeprecated - b.op.isDeprecated || a.op.name.length - b.op.name.length)
      .map(({ op }) => op);
  };

  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };

  const option = (op, position, query) => {
    const at = op.name.toLowerCase().indexOf(fold(query));
    const end = at + fold(query).length;
    const name = at < 0 ? [op.name] : [op.name.slice(0, at), element("mark", op.name.slice(at, end)), op.name.slice(end)];
    const pythonName = at < 0 && op.pythonNames.find((one) => one.toLowerCase().includes(query.toLowerCase()));
    const note = op.isDeprecated ? "Deprecated" : pythonName || op.family;
    const link = element("a", element("strong", ...name), element("small", note), element("span", op.summary));
    return Object.assign(link, { id: `hit-${position}`, href: `${root}ops/${op.page}.html`, role: "option", tabIndex: -1 });
  };

  const selected = () => list.querySelector("[aria-selected=true]");
  const select = (link) => {
    selected()?.removeAttribute("aria-selected");
    input.removeAttribute("aria-activedescendant");
    if (!link) return;
    link.ariaSelected = "true";
    input.setAttribute("aria-activedescendant", link.id);
  };

  const open = (isOpen) => {
    popup.hidden = !isOpen;
    input.ariaExpanded = isOpen;
  };

  const update = async () => {
    const ops = await load().catch(() => null);
    const query = input.value.trim();
    const found = find(ops ?? [], query);
    list.replaceChildren(...found.slice(0, MOST_SHOWN).map((op, position) => option(op, position, query)));
    list.scrollTop = 0;
    select(list.firstChild);
    const count = found.length > MOST_SHOWN ? `The best ${MOST_SHOWN} of ${found.length} ops` : `${found.length} ${found.length > 1 ? "ops" : "op"}`;
    status.textContent = !ops ? "The search index could not be loaded." : found.length ? `${count} · ↑ ↓ to choose, Enter to open` : "No op matches.";
    open(Boolean(query) && box.contains(document.activeElement));
  };

  let updated = Promise.resolve();
  input.addEventListener("focus", () => (updated = update()));
  input.addEventListener("input", () => (updated = update()));
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const isDown = event.key === "ArrowDown";
      select(isDown ? selected()?.nextSibling ?? list.firstChild : selected()?.previousSibling ?? list.lastChild);
      selected()?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") {
      await updated; // A quick typist is ahead of the index.
      selected()?.click();
    } else if (event.key === "Escape") {
      input.blur();
    }
  });
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus, and so the list, for the click.
  box.addEventListener("focusout", () => open(false));

  addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey;
    if (hasModifier ? event.key === "k" : event.key === "/" && !event.target.matches("input, select, textarea")) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });
}
