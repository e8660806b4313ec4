// Turns a page whose time is up, as if the person had pressed its button.
"use strict";

{
  // A least time that ends in the same second must be over first.
  const MARGIN_MS = 50;
  const forward = document.querySelector(".steps .primary");
  setTimeout(() => forward.click(), 1000 * document.currentScript.dataset.seconds + MARGIN_MS);
}
