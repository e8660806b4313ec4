// Finding and ticking many questions at once on a scale's page.
"use strict";

const itemTools = document.getElementById("item-tools");
if (itemTools) {
  const rows = [...document.querySelectorAll(".item-rows > li")];
  const search = itemTools.querySelector("input");
  itemTools.hidden = false;
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.firstElementChild.textContent.toLowerCase().includes(wanted);
  });
  // Enter would save the scale.
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  itemTools.addEventListener("click", (event) => {
    const tick = event.target.dataset.tick;
    if (!tick) return;
    for (const row of rows.filter((row) => !row.hidden)) {
      row.querySelector("[name=items]").checked = tick === "all";
      if (tick === "none") row.querySelector("[name=reversed]").checked = false;
    }
  });
}
