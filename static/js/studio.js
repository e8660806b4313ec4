// Option rows in the editor, buttons that ask first, and the live view of fieldwork.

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
  const button = event.target.closest("button");
  if (!button) return;
  const { option, confirm: question } = button.dataset;
  if (option) changeOption(button);
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target.id === "live" && (document.hidden || !byId("keep-live").checked)) {
    event.preventDefault();
  }
});

document.addEventListener("htmx:beforeSwap", (event) => {
  // The session has ended, and what came back is the sign-in page.
  if (new URL(event.detail.xhr.responseURL).pathname !== location.pathname) {
    event.detail.shouldSwap = false;
    location.reload();
  }
});

document.addEventListener("htmx:afterRequest", (event) => {
  if (byId("not-live")) byId("not-live").hidden = Boolean(event.detail.successful);
});

// A refused move is explained at the top of the page, which may be out of sight.
document.addEventListener("htmx:afterSettle", () => {
  if (byId("outline")) document.querySelector(".notice.error")?.scrollIntoView({ block: "center" });
});
