// The reader's language and theme. It runs before the page is drawn, so that neither flickers.
"use strict";
{
  const root = document.documentElement;
  const languages = document.currentScript.dataset.languages.split(" ");
  const titles = document.currentScript.dataset.titles.toLowerCase().split(" ");
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");

  // A browser may forbid storage. The choice then lasts for this page, or as long as it is in the address.
  const recall = (key) => {
    try {
      return localStorage.getItem(`opdoc-${key}`);
    } catch {
      return null;
    }
  };
  const remember = (key, value) => {
    root.dataset[key] = value;
    try {
      localStorage.setItem(`opdoc-${key}`, value);
    } catch {}
  };

  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches);

  const showChoices = () => {
    for (const button of document.querySelectorAll("[data-language]")) {
      button.setAttribute("aria-pressed", button.dataset.language === root.dataset.lang);
    }
    document.querySelector(".theme")?.setAttribute("aria-pressed", isDark());
  };

  const putInAddress = (language) => {
    const address = new URL(location);
    address.searchParams.set("lang", language);
    history.replaceState(history.state, "", address);
  };

  // By its name or its title, in any case. Typed as they are, the # of C# starts a fragment, and a + is a space.
  const linkedLanguage = () => {
    const typed = new URLSearchParams(location.search).get("lang")?.toLowerCase().replaceAll(" ", "+");
    const place = titles.findIndex((title) => [title, title.replace("#", ""), title.split("/")[0]].includes(typed));
    return languages.includes(typed) ? typed : languages[place];
  };

  // An address chooses the language when it is followed, but not when the reader comes back to it after choosing another.
  const isReturn = () => Boolean(history.state?.isSeen && recall("lang"));

  // A link may lead to a part that only one language shows, or to a fault that is folded away.
  const revealTarget = () => {
    const target = document.getElementById(location.hash.slice(1));
    if (target?.matches("details")) target.open = true;
    const own = target?.closest("[data-for]")?.dataset.for.split(" ");
    if (own && !own.includes(root.dataset.lang) && !isReturn()) {
      remember("lang", own[0]);
      if (linkedLanguage()) putInAddress(own[0]);
      target.scrollIntoView();
    }
    showChoices();
  };

  const restore = () => {
    const linked = linkedLanguage();
    root.dataset.lang = languages.includes(recall("lang")) ? recall("lang") : languages[0];
    if (linked && isReturn()) putInAddress(root.dataset.lang);
    else if (linked) remember("lang", linked);
    if (recall("theme")) root.dataset.theme = recall("theme");
    showChoices();
  };

  const chooseLanguage = (language) => {
    // Blocks differ in height between languages, so the section being read is held in place.
    const heading = [...document.querySelectorAll("main h2")].findLast(
      (one) => one.offsetParent && !one.closest("[data-for]") && one.getBoundingClientRect().top < innerHeight / 2,
    );
    const before = heading?.getBoundingClientRect().top;
    remember("lang", language);
    if (heading) scrollBy(0, heading.getBoundingClientRect().top - before);
    putInAddress(language);
  };

  restore();
  addEventListener("DOMContentLoaded", revealTarget);
  addEventListener("hashchange", revealTarget);
  // Any sooner, and the browser would not go to the fragment.
  for (const event of ["load", "hashchange"]) addEventListener(event, () => history.replaceState({ isSeen: true }, ""));
  addEventListener("pageshow", (event) => event.persisted && restore());
  addEventListener("click", ({ target }) => {
    if (target.matches("[data-language]")) chooseLanguage(target.dataset.language);
    if (target.matches(".theme")) remember("theme", isDark() ? "light" : "dark");
    showChoices();
  });
}
