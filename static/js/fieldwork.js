// The Progress page refreshes itself while it is visible, and says so when a refresh fails.

const byId = (id) => document.getElementById(id);

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target.id === "live" && (document.hidden || !byId("keep-live").checked)) {
    event.preventDefault();
  }
});

document.addEventListener("htmx:afterRequest", (event) => {
  if (byId("not-live")) byId("not-live").hidden = Boolean(event.detail.successful);
});
