// A form of filters whose values live in the address, so that a view can be linked, and is still there after Back.
"use strict";
window.opdocAddress = {
  get: (name) => new URLSearchParams(location.search).get(name) ?? "",

  set(values) {
    const address = new URL(location);
    for (const [name, value] of Object.entries(values)) value ? address.searchParams.set(name, value) : address.searchParams.delete(name);
    history.replaceState(history.state, "", address);
  },

  // Calls `show` with the form's values, now and whenever they change.
  watch(form, show) {
    const values = () => Object.fromEntries(new FormData(form));
    const update = () => {
      this.set(values());
      show(values());
    };
    for (const field of form.querySelectorAll("[name]")) {
      field.value = this.get(field.name);
      if (field.selectedIndex < 0) field.value = "";
    }
    form.addEventListener("input", update);
    form.addEventListener("reset", () => setTimeout(update));
    form.addEventListener("submit", (event) => event.preventDefault());
    show(values());
  },
};
