// A number and the ways of declining it replace each other, and a slider's handle fills its box.
"use strict";

function addHandle(handle, box) {
  function follow() {
    const number = box.value.trim() ? Number(box.value.replace(",", ".")) : NaN;
    const unset = Number.isNaN(number);
    const middle = (Number(handle.min) + Number(handle.max)) / 2;
    handle.value = unset ? (handle.dataset.start ?? middle) : number;
    handle.parentNode.classList.toggle("unset", unset);
    handle.ariaValueText = unset ? handle.dataset.unset : null;
  }

  function lead() {
    box.value = handle.value.replace(".", handle.dataset.decimalMark);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  handle.addEventListener("input", lead);
  // A tap on the very middle moves nothing, but is an answer.
  handle.addEventListener("click", lead);
  const question = handle.closest(".number");
  question.addEventListener("input", follow);
  question.querySelector(":scope > p.hint").classList.add("visually-hidden");
  handle.hidden = question.querySelector("[data-prompt]").hidden = false;
  follow();
}

for (const question of document.querySelectorAll(".number")) {
  const box = question.querySelector(".amount input");
  question.addEventListener("input", ({ target }) => {
    if (target.checked) box.value = "";
    else if (target !== box) return;
    for (const way of question.querySelectorAll(":checked")) way.checked = way === target;
  });
  const handle = question.querySelector("[type=range]");
  if (handle) addHandle(handle, box);
}
