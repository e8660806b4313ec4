// Ticking a whole page, or the whole list, in the review queue.
const review = document.querySelector("[data-review]");

if (review) {
  const people = [...review.querySelectorAll("[name=people]")];
  const page = review.querySelector("[data-tick-page]");
  const list = review.querySelector("[name=whole_list]");
  page.parentElement.hidden = false;

  review.addEventListener("change", ({ target }) => {
    if (target === page || target === list) {
      for (const person of people) person.checked = target.checked;
    }
    page.checked = people.every((person) => person.checked);
    if (list && !page.checked) list.checked = false;
  });
}
