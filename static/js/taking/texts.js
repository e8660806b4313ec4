// Typing in an option's box chooses the option. Also notes that, never what, text was pasted.
"use strict";

// Shorter pastes are IDs, addresses and names.
const SHORTEST_PASTE = 40;
const SHORTEST_INSTANT_TEXT = 100;

for (const box of document.querySelectorAll(".box")) {
  const codes = box.dataset.codes.trim().split(" ");
  const owners = [...document.getElementsByName(box.dataset.owner)];
  const options = owners.flatMap((owner) => [...(owner.options ?? [owner])]);
  const own = options.filter((option) => codes.includes(option.value));
  box.addEventListener("input", ({ target }) => {
    if (!target.value || !own.length || own.some((one) => one.checked || one.selected)) return;
    own[0].checked = own[0].selected = true;
    (own[0].closest("select") ?? own[0]).dispatchEvent(new Event("input", { bubbles: true }));
  });
}

function noteSign(form, name) {
  if (form.elements[name]) return;
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value: 1 }));
}

for (const field of document.querySelectorAll("[data-text]")) {
  // Moving one's own words about, and undoing, are no sign of anything.
  let length = field.value.length, movesOwnWords = false;
  for (const move of ["cut", "copy", "dragstart"]) {
    field.addEventListener(move, () => (movesOwnWords = true));
  }
  field.addEventListener("input", ({ inputType = "" }) => {
    const added = field.value.length - length;
    length = field.value.length;
    if (/Paste|Drop/.test(inputType)) {
      if (added >= SHORTEST_PASTE && !movesOwnWords) noteSign(field.form, "pasted");
    } else if (added >= SHORTEST_INSTANT_TEXT && !inputType.startsWith("history")) {
      noteSign(field.form, "instant");
    }
  });
}
