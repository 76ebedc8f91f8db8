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

  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };

  const option = ({ op, note }, position, query) => {
    const typed = query.toLowerCase().replace(/[\s_]/g, "");
    const at = op.name.toLowerCase().indexOf(typed);
    const end = at + typed.length;
    const name = at < 0 ? [op.name] : [op.name.slice(0, at), element("mark", op.name.slice(at, end)), op.name.slice(end)];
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
    const find = await opdocSearch().catch(() => null);
    const query = input.value.trim();
    const found = find?.(query) ?? [];
    list.replaceChildren(...found.slice(0, MOST_SHOWN).map((hit, position) => option(hit, position, query)));
    list.scrollTop = 0;
    select(list.firstChild);
    const count = found.length > MOST_SHOWN ? `The best ${MOST_SHOWN} of ${found.length} ops` : `${found.length} ${found.length > 1 ? "ops" : "op"}`;
    status.textContent = !find ? "The search index could not be loaded." : found.length ? `${count} · ↑ ↓ to choose, Enter to open` : "No op matches.";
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
