// Once a question is answered anew, what was said of its old answer no longer holds.
"use strict";

{
  const form = document.getElementById("answers");
  const summary = document.querySelector(".problems");
  form.addEventListener("input", ({ target }) => {
    for (const part of form.querySelectorAll(".invalid")) {
      const isBoxOfTarget = part.dataset.owner === target.name;
      if (!part.contains(target) && !isBoxOfTarget) continue;
      part.classList.remove("invalid");
      part.querySelector(":scope > .field-error").remove();
      part.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
      summary.removeAttribute("role"); // Or all of it would be read out again.
      // Struck out and not removed, so that the page does not move under the next click.
      const link = summary.querySelector(`[href="#${part.id}"]`);
      link?.parentNode.classList.add("done");
      link?.nextSibling.remove();
      const heading = summary.firstElementChild, isOpen = summary.querySelector("li:not(.done)");
      heading.textContent = heading.dataset[isOpen ? "fewer" : "none"];
      if (!isOpen) summary.classList.replace("error", "success");
    }
  });
}
