// The outline: ticking many, finding, saving a drag, and undoing by keyboard.
"use strict";

(() => {
  const byId = (id) => document.getElementById(id);
  const boxesIn = (scope) => [...scope.querySelectorAll(".entry:not([hidden]) [name=selected]")];
  const scopeOf = (all) => all.closest(all.dataset.tickAll);
  let lastTicked = null;
  let sought = "";

  function showTicks() {
    if (!byId("ticked")) return;
    for (const all of document.querySelectorAll("[data-tick-all]")) {
      const boxes = boxesIn(scopeOf(all));
      const ticked = boxes.filter((box) => box.checked).length;
      all.checked = ticked > 0 && ticked === boxes.length;
      all.indeterminate = ticked > 0 && !all.checked;
    }
    const count = boxesIn(byId("outline")).filter((box) => box.checked).length;
    const words = byId("ticked").dataset;
    byId("ticked").textContent = count ? `${words.some} ${count}` : words.none;
    byId("outline").classList.toggle("none-ticked", !count);
  }

  function find() {
    for (const entry of document.querySelectorAll(".entry")) {
      entry.hidden = !entry.querySelector("div").textContent.toLowerCase().includes(sought);
      // Nothing is done to a question that is out of sight.
      const box = entry.querySelector("[name=selected]");
      if (entry.hidden && box) box.checked = false;
    }
    for (const sheet of document.querySelectorAll(".sheet")) {
      sheet.hidden = sought !== "" && !sheet.querySelector(".entry:not([hidden])");
    }
  }

  function start() {
    for (const control of document.querySelectorAll("[data-script-only]")) control.hidden = false;
    byId("find").value = sought;
    if (sought) find();
    showTicks();
  }

  document.addEventListener("click", ({ target, shiftKey }) => {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
    if (target.matches("[data-tick-all]")) {
      for (const box of boxesIn(scopeOf(target))) box.checked = target.checked;
    } else if (target.name === "selected") {
      const boxes = boxesIn(byId("outline"));
      const [from, to] = [lastTicked, target].map((box) => boxes.indexOf(box)).sort((a, b) => a - b);
      if (shiftKey && from >= 0) for (const box of boxes.slice(from, to + 1)) box.checked = target.checked;
      lastTicked = target;
    } else return;
    showTicks();
  });

  document.addEventListener("input", ({ target }) => {
    if (target.id !== "find") return;
    sought = target.value.trim().toLowerCase();
    find();
    showTicks();
  });

  // A ticked question takes the other ticked ones along.
  document.addEventListener("sorted", ({ target: item }) => {
    const ticked = boxesIn(byId("outline")).filter((box) => box.checked).map((box) => box.value);
    const isSection = item.parentElement.dataset.sortable === "sections";
    const keys = !isSection && ticked.includes(item.dataset.key) ? ticked : [item.dataset.key];
    let next = item.nextElementSibling;
    while (next && keys.includes(next.dataset.key)) next = next.nextElementSibling;
    const moved = isSection ? { dragged_section: keys } : { dragged: keys, into: item.parentElement.dataset.key };
    const values = { ...moved, before: next?.dataset.key ?? "" };
    htmx.ajax("post", location.pathname, { source: "#outline", values });
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("#find, [type=checkbox]")) event.preventDefault();
    if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
    const isTyping = event.target.matches("input:not([type=checkbox])");
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping) byId("undo")?.click();
  });

  document.addEventListener("htmx:afterSwap", start);
  start();
})();
