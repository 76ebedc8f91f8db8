// Sorting and filtering a table of ops.
"use strict";
{
  const table = document.querySelector("table.ops");
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headers = [...table.tHead.rows[0].cells];
  const form = document.querySelector(".filters");
  const labels = Object.fromEntries(JSON.parse(table.dataset.states));
  const states = Object.keys(labels);
  const marksOf = (row) => row.querySelectorAll(".mark");

  const { compare } = new Intl.Collator("en", { numeric: true });
  const sortKey = (cell) => (cell.dataset.label ? String(states.indexOf(cell.firstChild.classList[1])) : cell.textContent);
  let unsorted = rows; // As the page came, or the best match first while there is text to match.

  // The address has the column's name, after a minus if it is in descending order.
  const arrange = () => {
    const [, minus, column] = opdocAddress.get("sort").match(/(-?)(.*)/);
    const header = headers.find((one) => one.dataset.column === column);
    for (const other of headers) other.ariaSort = other !== header ? null : minus ? "descending" : "ascending";
    if (!header && form && unsorted === rows) headers[0].ariaSort = "ascending";
    const keyed = unsorted.map((row) => [header ? sortKey(row.cells[header.cellIndex]) : "", row]);
    keyed.sort(([first], [second]) => !first - !second || (minus ? -1 : 1) * compare(first, second));
    if (keyed.every(([, row], position) => body.rows[position] === row)) return;
    body.replaceChildren();
    for (const [, row] of keyed) body.append(row);
  };

  for (const header of headers) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: header.textContent });
    button.addEventListener("click", () => {
      opdocAddress.set({ sort: (header.ariaSort === "ascending" ? "-" : "") + header.dataset.column });
      arrange();
    });
    header.replaceChildren(button);
  }

  // A row has a letter for each dtype of its op, and each mark has a digit for its state: first for the op as a whole,
  // then for each of those dtypes.
  const showMarks = (row, position) => {
    for (const mark of marksOf(row)) {
      const state = states[mark.dataset.states[position]];
      if (mark.classList[1] !== state) Object.assign(mark, { className: `mark ${state}`, textContent: labels[state] });
    }
  };

  let turn = 0;
  const filter = async ({ q, device, dtype, family, status }) => {
    const mine = ++turn;
    const hits = q.trim() ? (await opdocSearch())(q) : null;
    if (mine !== turn) return;
    const places = hits && new Map(hits.map(({ op }, place) => [op.name, place]));
    const placeOf = (row) => places.get(row.cells[0].firstChild.textContent) ?? rows.length;
    const { letter } = form.elements.dtype.selectedOptions[0].dataset;
    const { column, states: wanted } = device ? form.elements.device.selectedOptions[0].dataset : {};
    let shown = 0;
    for (const row of rows) {
      const position = dtype ? row.dataset.dtypes.indexOf(letter) + 1 : 0;
      showMarks(row, position);
      row.hidden = Boolean(
        (dtype && !position) ||
          (device && !wanted.split(" ").includes(marksOf(row)[column].classList[1])) ||
          (family && row.dataset.family !== family) ||
          (status && (row.dataset.status === "current") !== (status === "current")) ||
          (places && placeOf(row) === rows.length),
      );
      shown += !row.hidden;
    }
    unsorted = places ? rows.toSorted((a, b) => placeOf(a) - placeOf(b)) : rows;
    arrange();
    const total = `${rows.length.toLocaleString("en")} ops`;
    const count = shown < rows.length ? `${shown.toLocaleString("en")} of ${total}` : total;
    document.getElementById("shown").textContent = dtype ? `${count}, with their marks for ${dtype}` : count;
  };

  if (form) opdocAddress.watch(form, filter);
  else arrange();
}
