// Counts down a page's least time. The server enforces it.
"use strict";

{
  const note = document.querySelector("[data-wait]");
  const forward = document.querySelector(".steps .primary");
  const until = Date.now() + 1000 * note.dataset.wait;

  const hold = (event) => {
    if (event.submitter !== forward) return;
    event.preventDefault();
    event.stopPropagation();
  };

  const tick = () => {
    const left = until - Date.now();
    if (left > 0) {
      note.querySelector("[role=timer]").textContent = Math.ceil(left / 1000);
      return setTimeout(tick, left % 1000 || 1000);
    }
    note.role = "status";
    note.textContent = note.dataset.done;
    forward.ariaDisabled = null;
    document.removeEventListener("submit", hold, true);
  };

  forward.ariaDisabled = "true";
  forward.setAttribute("aria-describedby", note.id);
  document.addEventListener("submit", hold, true);
  tick();
}
