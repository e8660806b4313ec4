// For pages whose htmx requests go to their own address. A reply from another address is the
// sign-in page, because the session has ended, so reload the page and do not swap it in.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname !== location.pathname) {
    event.detail.shouldSwap = false;
    location.reload();
  }
});
