// Tapping a row gives it the next free place, and choosing a taken place swaps the two rows.
"use strict";

for (const ranking of document.querySelectorAll(".ranking")) {
  const lists = [...ranking.querySelectorAll("select")];
  const holder = (place, except) => lists.find((one) => one !== except && one.value === place);
  // The places as they stood when a list was entered, so that arrow keys can pass through others.
  let before;
  const remember = () => (before = lists.map((one) => one.value));
  remember();
  ranking.querySelector("[data-tapping]").hidden = false;
  for (const [index, list] of lists.entries()) {
    list.addEventListener("focus", remember);
    list.addEventListener("input", () => {
      lists.forEach((one, at) => one !== list && (one.value = before[at]));
      const other = list.value && holder(list.value, list);
      if (other) other.value = before[index];
    });
    list.parentNode.addEventListener("click", ({ target }) => {
      if (target.closest("select, a")) return;
      const free = [...list.options].find(({ value }) => value && !holder(value));
      list.value = list.value ? "" : free.value;
      remember();
      list.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
}
