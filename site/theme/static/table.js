// Sorting and filtering a table of ops. The filters live in the address, so that a view can be linked.
"use strict";
{
  const table = document.querySelector("table.ops");
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headers = [...table.tHead.rows[0].cells];
  const form = document.querySelector(".filters");

  const STATES = ["proven", "lowered", "mixed", "failing", "registered", "built", "unsupported", "unknown"];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const sortKey = (cell) => (cell.dataset.label ? String(STATES.indexOf(cell.firstChild.classList[1])) : cell.textContent);

  const sort = (header) => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const keyed = rows.map((row) => [sortKey(row.cells[header.cellIndex]), row]);
    keyed.sort(([first], [second]) => !first - !second || sign * compare(first, second));
    body.replaceChildren();
    for (const [, row] of keyed) body.append(row);
  };

  for (const header of headers) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: header.textContent });
    button.addEventListener("click", () => sort(header));
    header.replaceChildren(button);
  }

  if (form) {
    const fold = (text) => text.toLowerCase().replaceAll("_", "");
    const texts = rows.map((row) => fold(`${row.cells[0].firstChild.textContent} ${row.cells[1].textContent}`));
    const fields = [...form.querySelectorAll("[name]")];

    const filter = () => {
      const { q, device, family, status } = Object.fromEntries(new FormData(form));
      const words = fold(q).split(/\s+/);
      const letter = form.elements.dtype.selectedOptions[0].dataset.letter ?? "";
      let shown = 0;
      rows.forEach((row, position) => {
        // A row lists the dtypes that it has on a device, a letter each, and lacks the attribute if it does not run there.
        const isShown =
          row.getAttribute(`data-${device || "dtypes"}`)?.includes(letter) &&
          (!family || row.dataset.family === family) &&
          (!status || (row.dataset.status === "current") === (status === "current")) &&
          words.every((word) => texts[position].includes(word));
        row.hidden = !isShown;
        shown += Boolean(isShown);
      });
      const total = `${rows.length.toLocaleString("en")} ops`;
      document.getElementById("shown").textContent = shown < rows.length ? `${shown.toLocaleString("en")} of ${total}` : total;
    };

    const update = () => {
      filter();
      const address = new URL(location);
      for (const { name, value } of fields) value ? address.searchParams.set(name, value) : address.searchParams.delete(name);
      history.replaceState(null, "", address);
    };

    const linked = new URLSearchParams(location.search);
    for (const field of fields) {
      field.value = linked.get(field.name) ?? "";
      if (field.selectedIndex < 0) field.value = "";
    }
    filter();
    form.addEventListener("input", update);
    form.addEventListener("reset", () => setTimeout(update));
    form.addEventListener("submit", (event) => event.preventDefault());
  }
}
