// Adding, moving and removing option rows in the questionnaire editor.

const byId = (id) => document.getElementById(id);

function changeOption(button) {
  const row = button.closest(".option");
  switch (button.dataset.option) {
    case "add":
      byId("options").append(byId("blank-option").content.cloneNode(true));
      byId("options").lastElementChild.querySelector("[name=option_label]").focus();
      break;
    // The neighbour moves, so that the button keeps the focus.
    case "up":
      if (row.previousElementSibling) row.after(row.previousElementSibling);
      break;
    case "down":
      if (row.nextElementSibling) row.before(row.nextElementSibling);
      break;
    case "remove":
      row.remove();
      document.querySelector("[data-option=add]").focus();
  }
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-option]");
  if (button) changeOption(button);
});

// A refused move is explained at the top of the page, which may be out of sight.
document.addEventListener("htmx:afterSettle", () => {
  if (byId("outline")) document.querySelector(".notice.error")?.scrollIntoView({ block: "center" });
});
