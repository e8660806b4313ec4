// Adding, pasting and removing a question's options and rows, and filling in a ready list.
"use strict";

(() => {
  const { lists, types } = JSON.parse(document.getElementById("for-script").textContent);
  const labelOf = (line) => line.querySelector("textarea");
  const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));
  // A page that comes back with an error holds the names that were made before.
  let linesAdded = Date.now();

  function addLine(list, after = list.lastElementChild) {
    const line = list.nextElementSibling.content.firstElementChild.cloneNode(true);
    linesAdded += 1;
    for (const input of line.querySelectorAll("[type=hidden], [type=checkbox]")) input.value = `+${linesAdded}`;
    if (after) after.after(line);
    else list.append(line);
    line.dispatchEvent(new Event("line-added", { bubbles: true }));
    return line;
  }

  function lineAfter(line) {
    const next = line.nextElementSibling;
    return next && !labelOf(next).value ? next : addLine(line.parentElement, line);
  }

  // A line whose label is in the list stays, with its code and its settings.
  function fillIn(list, labels) {
    const present = new Map([...list.children].map((line) => [labelOf(line).value.trim(), line]));
    list.replaceChildren();
    for (const label of labels) {
      if (present.has(label)) list.append(present.get(label));
      else labelOf(addLine(list)).value = label;
    }
    document.getElementById("id_ordered").checked = true;
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-line]");
    if (!button) return;
    const fieldset = button.closest("fieldset");
    const line = button.closest(".line");
    switch (button.dataset.line) {
      case "add":
        return labelOf(addLine(fieldset.querySelector(".lines"))).focus();
      case "more":
        return button.setAttribute("aria-expanded", line.classList.toggle("open"));
      // The neighbour moves, so that the button keeps the focus.
      case "up":
        if (line.previousElementSibling) line.after(line.previousElementSibling);
        break;
      case "down":
        if (line.nextElementSibling) line.before(line.nextElementSibling);
        break;
      case "remove":
        line.remove();
        fieldset.querySelector("[data-line=add]").focus();
    }
    changed(fieldset);
  });
  document.addEventListener("sorted", ({ target }) => changed(target));

  document.addEventListener("keydown", (event) => {
    const isPlainEnter = event.key === "Enter" && !(event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing);
    if (!isPlainEnter || !event.target.matches(".line > textarea")) return;
    event.preventDefault();
    labelOf(lineAfter(event.target.parentElement)).focus();
  });

  document.addEventListener("paste", (event) => {
    if (!event.target.matches(".line > textarea") || event.target.value) return;
    const labels = event.clipboardData.getData("text").split(/[\r\n\t]+/).map((one) => one.trim()).filter(Boolean);
    if (labels.length < 2) return;
    event.preventDefault();
    let line = null;
    for (const label of labels) {
      line = line ? lineAfter(line) : event.target.parentElement;
      labelOf(line).value = label;
    }
    labelOf(line).focus();
    changed(line);
  });

  // A choice starts with room for its options, and a number with none.
  document.getElementById("id_kind")?.addEventListener("input", ({ target }) => {
    const list = document.querySelector("[data-sortable=option]");
    for (const line of [...list.children]) if (!labelOf(line).value) line.remove();
    while (list.children.length < types[target.value].options) addLine(list);
  });

  const picker = document.querySelector("[data-lists]");
  picker.append(...lists.map((labels, index) => new Option(`${labels[0]} … ${labels.at(-1)} (${labels.length})`, index)));
  picker.addEventListener("input", () => {
    const labels = lists[picker.value];
    const typed = document.getElementById("id_labels");
    if (labels && typed) typed.value = labels.join("\n");
    else if (labels) fillIn(picker.closest("fieldset").querySelector(".lines"), labels);
  });
})();
