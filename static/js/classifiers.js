// The heat map is replaced as results arrive; keep the reader's place in it.
let scrolled = 0;
document.addEventListener("htmx:beforeSwap", () => {
  scrolled = document.getElementById("heat-scroll")?.scrollLeft ?? 0;
});
document.addEventListener("htmx:afterSwap", () => {
  document.getElementById("heat-scroll")?.scrollTo({ left: scrolled });
});
