// A choice such as "None of these" unticks the others, and they untick it.
"use strict";

for (const group of document.querySelectorAll(".several")) {
  group.addEventListener("input", ({ target }) => {
    if (!target.checked) return;
    const rivals = "exclusive" in target.dataset ? ":checked" : "[data-exclusive]";
    for (const tick of group.querySelectorAll(rivals)) tick.checked = tick === target;
  });
}
