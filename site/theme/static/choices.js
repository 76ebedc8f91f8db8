// The reader's language and theme. It runs before the page is drawn, so that neither flickers.
"use strict";
{
  const root = document.documentElement;
  const languages = document.currentScript.dataset.languages.split(" ");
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

  const restore = () => {
    const linked = new URLSearchParams(location.search).get("lang");
    root.dataset.lang = languages.includes(recall("lang")) ? recall("lang") : languages[0];
    if (languages.includes(linked)) remember("lang", linked);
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
    const address = new URL(location);
    address.searchParams.set("lang", language);
    history.replaceState(null, "", address);
  };

  restore();
  addEventListener("DOMContentLoaded", showChoices);
  addEventListener("pageshow", (event) => event.persisted && restore());
  addEventListener("click", ({ target }) => {
    if (target.matches("[data-language]")) chooseLanguage(target.dataset.language);
    if (target.matches(".theme")) remember("theme", isDark() ? "light" : "dark");
    showChoices();
  });
}
