// Reordering by a grip: by dragging, or with the arrow keys and then Enter.
// An item moves among the lists that share a `data-sortable` name, and then fires "sorted".
"use strict";

(() => {
  const SCROLL_EDGE = 110;
  let held = null;

  const isShown = (element) => element.offsetParent !== null;
  const itemsOf = (list) => [...list.children].filter(isShown);

  function pickUp(grip) {
    const item = grip.closest("li");
    const name = item.parentElement.dataset.sortable;
    const lists = [...document.querySelectorAll(`[data-sortable="${name}"]`)].filter(isShown);
    held = { grip, item, lists, home: item.parentElement, next: item.nextElementSibling };
    item.classList.add("held");
  }

  function put(list, next) {
    const { item, grip } = held;
    if (next === item || (item.parentElement === list && item.nextElementSibling === next)) return;
    held.moving = true;
    list.insertBefore(item, next);
    grip.focus({ preventScroll: true });
    held.moving = false;
  }

  function release({ cancel = false } = {}) {
    if (cancel) put(held.home, held.next);
    const { item, home, next } = held;
    held = null;
    item.classList.remove("held");
    if (item.parentElement !== home || item.nextElementSibling !== next) {
      item.dispatchEvent(new Event("sorted", { bubbles: true }));
    }
  }

  function step(direction) {
    const { item, lists } = held;
    const items = itemsOf(item.parentElement);
    const neighbour = items[items.indexOf(item) + direction];
    const nextList = lists[lists.indexOf(item.parentElement) + direction];
    if (neighbour) put(item.parentElement, direction < 0 ? neighbour : neighbour.nextElementSibling);
    else if (nextList) put(nextList, direction < 0 ? null : nextList.firstElementChild);
    item.scrollIntoView({ block: "nearest" });
    const status = document.getElementById("sort-status");
    const heading = item.closest("section")?.querySelector("h2")?.textContent ?? "";
    status.textContent = `${status.dataset.place} ${itemsOf(item.parentElement).indexOf(item) + 1} ${heading}`;
  }

  function followPointer() {
    if (held?.y === undefined) return;
    const { y, lists, item } = held;
    if (y < SCROLL_EDGE) scrollBy(0, (y - SCROLL_EDGE) / 4);
    if (y > innerHeight - SCROLL_EDGE) scrollBy(0, (y - innerHeight + SCROLL_EDGE) / 4);
    const top = (list) => (list.closest("section") ?? list).getBoundingClientRect().top;
    const list = lists.findLast((one) => top(one) <= y) ?? lists[0];
    const isBelow = (one) => {
      const box = one.getBoundingClientRect();
      return one !== item && box.top + box.height / 2 > y;
    };
    put(list, itemsOf(list).find(isBelow) ?? null);
    requestAnimationFrame(followPointer);
  }

  document.addEventListener("pointerdown", (event) => {
    if (!event.target.matches(".grip") || event.button !== 0) return;
    if (held) release();
    pickUp(event.target);
    held.isDragged = true;
  });
  document.addEventListener("pointermove", (event) => {
    if (!held?.isDragged) return;
    const isFirst = held.y === undefined;
    held.y = event.clientY;
    if (isFirst) followPointer();
  });
  document.addEventListener("pointerup", () => held?.isDragged && release());
  document.addEventListener("pointercancel", () => held?.isDragged && release({ cancel: true }));

  document.addEventListener("keydown", (event) => {
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (direction && event.target.matches(".grip")) {
      if (!held) pickUp(event.target);
      step(direction);
    } else if (held && ["Enter", " ", "Escape"].includes(event.key)) {
      release({ cancel: event.key === "Escape" });
    } else return;
    event.preventDefault();
  });
  document.addEventListener("focusout", (event) => {
    if (held && !held.moving && !held.isDragged && event.target === held.grip) release();
  });
})();
