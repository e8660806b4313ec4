// The running total of a constant sum.
"use strict";

for (const group of document.querySelectorAll(".sum")) {
  const line = group.querySelector(".total"), wanted = line.dataset.total;
  const format = new Intl.NumberFormat(document.documentElement.lang, {
    maximumFractionDigits: 9,
    useGrouping: false,
  }).format;

  const add = () => {
    const boxes = [...group.querySelectorAll(".amount input")];
    const total = boxes.reduce((sum, box) => sum + (Number(box.value.replace(",", ".")) || 0), 0);
    line.lastElementChild.textContent = format(total) + (wanted && ` / ${format(wanted)}`);
    line.classList.toggle("reached", wanted !== "" && format(total) === format(wanted));
  };

  group.addEventListener("input", add);
  line.hidden = false;
  add();
}
