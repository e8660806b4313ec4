// For parts of a page that htmx replaces.
(() => {
  // `data-trouble` names the notice to show while an element's last request has failed.
  function showTrouble({ target }, hasFailed) {
    const notice = document.getElementById(target.dataset.trouble);
    if (notice) notice.hidden = !hasFailed;
  }
  document.addEventListener("htmx:beforeRequest", (event) => showTrouble(event, false));
  for (const failure of ["htmx:sendError", "htmx:responseError"]) {
    document.addEventListener(failure, (event) => showTrouble(event, true));
  }

  // What the reader had unfolded stays so, in the part that takes its place.
  const nameOf = (details) => details.id || details.closest("figure")?.querySelector("figcaption > *").textContent;
  const unfolded = new WeakMap();
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    unfolded.set(detail.xhr, [...detail.target.querySelectorAll("details[open]")].map(nameOf).filter(Boolean));
  });
  document.addEventListener("htmx:afterSwap", ({ target, detail }) => {
    for (const details of target.querySelectorAll("details")) {
      details.open ||= unfolded.get(detail.xhr).includes(nameOf(details));
    }
  });
})();
