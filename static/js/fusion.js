// The fusion workbench. Each option's field holds its group; the board only shows those fields.
(() => {
  const form = document.getElementById("fusion-form");
  const board = document.getElementById("fusion-board");
  const groups = [...board.querySelectorAll(".fusion-group")];
  const options = [...board.querySelectorAll(".fusion-option")];
  const fieldOf = (option) => option.querySelector("select, input");
  const isEmpty = (group) => !group.querySelector(".fusion-option");
  let dragged = null;

  function arrange() {
    const focused = document.activeElement;
    for (const option of options) {
      const list = groups[fieldOf(option).value - 1]?.querySelector("ul");
      if (list && option.parentElement !== list) list.append(option);
    }
    const spare = groups.findLast(isEmpty);
    for (const group of groups) {
      group.classList.toggle("spare", group === spare);
      group.hidden = isEmpty(group) && group !== spare;
      if (isEmpty(group)) group.querySelector(".fusion-name input").value = "";
    }
    // Moving an element drops its focus.
    if (focused !== document.activeElement) focused.focus();
  }

  function regroup() {
    arrange();
    form.dispatchEvent(new Event("regrouped"));
  }

  function highlight(target) {
    for (const group of groups) group.classList.toggle("target", group === target);
  }

  board.addEventListener("change", regroup);
  board.addEventListener("dragstart", (event) => {
    dragged = event.target.closest?.(".fusion-option");
    if (dragged) event.dataTransfer.setData("text/plain", "");
  });
  board.addEventListener("dragover", (event) => {
    const group = dragged && event.target.closest(".fusion-group");
    highlight(group);
    if (group) event.preventDefault();
  });
  board.addEventListener("drop", (event) => {
    if (!dragged) return;
    event.preventDefault();
    fieldOf(dragged).value = event.target.closest(".fusion-group").dataset.group;
    regroup();
  });
  board.addEventListener("dragend", () => {
    dragged = null;
    highlight(null);
  });

  document.addEventListener("click", (event) => {
    const layout = event.target.closest("[data-layout]")?.dataset.layout;
    if (!layout) return;
    for (const [name, value] of Object.entries(JSON.parse(layout))) form.elements[name].value = value;
    regroup();
    board.scrollIntoView({ block: "nearest" });
  });

  const preview = document.getElementById("fusion-preview");
  preview.addEventListener("htmx:afterRequest", () => {
    const outcome = preview.querySelector("[data-speak]");
    document.getElementById("fusion-spoken").textContent = outcome?.textContent ?? "";
  });

  for (const option of options) option.draggable = true;
  for (const part of document.querySelectorAll("#fusion [data-needs-script]")) part.hidden = false;
  arrange();
})();
