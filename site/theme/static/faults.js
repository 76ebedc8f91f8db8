// Filtering the faults. A cause shows if one of its ops has it on the chosen device with the chosen dtype.
"use strict";
if (document.querySelector(".filters")) {
  const fold = (text) => text.toLowerCase().replaceAll("_", "");
  const causes = [...document.querySelectorAll(".causes > li")];

  opdocAddress.watch(document.querySelector(".filters"), ({ q, device = "", dtype = "", kind = "" }) => {
    const words = fold(q).split(/\s+/);
    const isWanted = (place) => place.startsWith(device && `${device}:`) && place.endsWith(dtype && `:${dtype}`);
    for (const cause of causes) {
      const links = [...cause.querySelectorAll("[data-on]")];
      const why = cause.querySelector(".why").textContent;
      for (const link of links) {
        const text = fold(`${link.textContent} ${why}`);
        link.hidden = !link.dataset.on.split(" ").some(isWanted) || !words.every((word) => text.includes(word));
      }
      cause.hidden = links.every((link) => link.hidden) || Boolean(kind && cause.dataset.kind !== kind);
    }
    const shown = causes.filter((cause) => !cause.hidden).length;
    document.getElementById("shown").textContent = shown < causes.length ? `${shown} of ${causes.length} shown` : `All ${shown} shown`;
  });
}
