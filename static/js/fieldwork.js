// The Progress page refreshes itself while it is visible, and says so when a refresh fails.

const byId = (id) => document.getElementById(id);

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target.id === "live" && (document.hidden || !byId("keep-live").checked)) {
    event.preventDefault();
  }
});

document.addEventListener("htmx:afterRequest", (event) => {
  // The study has opened meanwhile, on its date or by someone else.
  if (document.querySelector("#live #pause, #live #open")) byId("opening")?.remove();
  if (byId("not-live")) byId("not-live").hidden = Boolean(event.detail.successful);
});
