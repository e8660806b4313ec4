// Conveniences on the import pages. The forms work without them.
"use strict";

const byId = (id) => document.getElementById(id);

for (const input of document.querySelectorAll("input[data-limit]")) {
  input.addEventListener("change", () => {
    const tooLarge = input.files[0]?.size > Number(input.dataset.limit);
    input.setCustomValidity(tooLarge ? input.form.dataset.tooLarge : "");
    if (tooLarge) input.reportValidity();
  });
}

for (const button of document.querySelectorAll("[data-busy]")) {
  const label = button.textContent;
  const show = (busy) => Object.assign(button, { disabled: busy, textContent: busy ? button.dataset.busy : label });
  button.form.addEventListener("submit", () => show(true));
  addEventListener("pageshow", () => show(false));
}

for (const button of document.querySelectorAll("[data-step]")) {
  button.parentElement.hidden = false;
  button.addEventListener("click", () => {
    const input = button.closest("details").querySelector("input");
    const others = input.value.split("|").map((step) => step.trim()).filter((step) => step && step !== button.textContent);
    input.value = [...others, button.textContent].join(" | ");
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

// A change is checked and shown before anything is imported, so the button says so.
function announceRecheck(button) {
  const relabel = (event) => {
    if (event.target.name && event.target.name !== "name") button.textContent = button.dataset.changed;
  };
  for (const type of ["input", "change"]) button.form.addEventListener(type, relabel);
}

function showRoles(selects) {
  const counts = new Map([...byId("range-use").options].map((option) => [option.text, 0]));
  for (const select of selects) {
    const role = select.selectedOptions[0].text;
    select.parentElement.dataset.use = select.value;
    counts.set(role, counts.get(role) + 1);
  }
  const used = [...counts].filter(([, count]) => count);
  byId("import-tally").textContent = used.map(([role, count]) => `${role}: ${count}`).join(" · ");
}

function offerRange(selects) {
  const ends = [byId("range-first"), byId("range-last")];
  const names = [...document.querySelectorAll(".import-columns > li > div > label")].map((label) => label.textContent.slice(0, 80));
  for (const end of ends) end.append(...names.map((name) => new Option(name)));
  ends[1].selectedIndex = names.length - 1;
  byId("range-apply").addEventListener("click", () => {
    const places = ends.map((end) => end.selectedIndex);
    for (const select of selects.slice(Math.min(...places), Math.max(...places) + 1)) {
      // A range skips columns that may identify people. Each of those must be chosen by itself.
      if (!select.parentElement.querySelector(".badge.warning")) select.value = byId("range-use").value;
    }
    selects[0].dispatchEvent(new Event("change", { bubbles: true }));
  });
  byId("import-range").hidden = false;
}

const roles = [...document.querySelectorAll(".import-columns > li > select")];
if (roles.length) {
  announceRecheck(byId("import-submit"));
  offerRange(roles);
  showRoles(roles);
  document.querySelector(".import-columns").addEventListener("change", () => showRoles(roles));
}
