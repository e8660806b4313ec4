// Buttons that ask for confirmation, copy or print.
"use strict";

document.addEventListener("click", (event) => {
  const question = event.target.closest("button")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// These stay hidden where they cannot work.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = button.dataset.done;
  });
}
for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}
