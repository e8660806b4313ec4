// Makes a participant's page as tall as its content. Beside a form, only its questions show.
"use strict";

(() => {
  function fit(frame) {
    const page = frame.contentDocument;
    if ("bare" in frame.dataset) {
      for (const part of page.querySelectorAll("main > header, .keys, footer")) part.remove();
    }
    new ResizeObserver(() => (frame.height = page.documentElement.offsetHeight + 2)).observe(page.documentElement);
  }

  document.addEventListener("load", ({ target }) => target.matches?.(".participant") && fit(target), true);
  addEventListener("load", () => document.querySelectorAll(".participant").forEach(fit));
})();
