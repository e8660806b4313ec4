// Show each slider's value as it moves. htmx fetches the board.
document.addEventListener("input", ({ target }) => {
  const slider = target.closest(".slider");
  if (slider) slider.querySelector("b").textContent = target.value;
});
