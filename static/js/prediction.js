// Show each slider's value as it moves. htmx fetches the board.
document.addEventListener("input", ({ target }) => {
  const slider = target.closest(".slider");
  if (slider) slider.querySelector("b").textContent = target.value;
});

// The address follows the board, so that Back, a reload and a copied link all show this audience.
document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.id === "audience" && detail.successful) history.replaceState(null, "", detail.xhr.responseURL);
});

// A page that the browser kept whole still has the number that was typed to leave it.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) document.getElementById("respondent")?.reset();
});
