// Autosave and number keys. Every page also works without them.
"use strict";

const DRAFT_KEY = `draft:${location.pathname.split("/")[2]}`;
const WAIT_AFTER_CHOICE_MS = 400;
const WAIT_AFTER_TYPING_MS = 1500;
const RETRY_MS = 3000;
const GIVE_UP_MS = 15000;

// Answers that the server has not confirmed. Storage may be blocked or full; then they are
// only in the form.
function draftStore(shared) {
  const attempt = (use) => {
    try {
      return use(shared ? sessionStorage : localStorage);
    } catch {
      return null;
    }
  };
  return {
    read: () => attempt((storage) => storage.getItem(DRAFT_KEY)),
    write: (draft) => attempt((storage) => storage.setItem(DRAFT_KEY, draft)),
    drop: () => attempt((storage) => storage.removeItem(DRAFT_KEY)),
  };
}

function autosave(form) {
  const store = draftStore("shared" in form.dataset);
  const status = form.querySelector(".saving");
  let timer, heldButton;
  let unsent = false, sending = false, unreachable = false;

  const current = () => new URLSearchParams(new FormData(form));

  function report(text) {
    status.textContent = text;
    status.classList.toggle("offline", unreachable);
  }

  function sendIn(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(send, milliseconds);
  }

  // One request at a time, so that an older one cannot land after a newer one.
  async function send() {
    if (sending || !unsent) return;
    sending = true;
    unsent = false;
    const options = { method: "POST", body: current(), signal: AbortSignal.timeout(GIVE_UP_MS) };
    const reply = await fetch(form.dataset.autosave, options).catch(() => null);
    sending = false;
    unreachable = !reply || reply.status >= 500;
    if (unreachable) {
      unsent = true;
      report(status.dataset.offline);
      return sendIn(RETRY_MS);
    }
    if (unsent) return send();
    if (reply.ok) store.drop();
    report(reply.ok ? status.dataset.saved : status.dataset.refused);
    if (heldButton) form.requestSubmit(heldButton);
  }

  function changed(wait) {
    unsent = true;
    heldButton = null;
    store.write(current());
    if (!unreachable) report("");
    sendIn(wait);
  }

  function restore(draft) {
    if (Number(draft.get("turn")) < Number(form.elements.turn.value)) return store.drop();
    if (draft.get("stamp") !== form.elements.stamp.value) return;
    for (const field of form.querySelectorAll(".question :is(input, textarea)")) {
      if (!draft.has(field.name)) continue;
      const value = draft.get(field.name);
      if (field.type !== "radio") field.value = value;
      else field.checked = field.value === value;
      field.toggleAttribute("data-cleared", value === "");
    }
    changed(0);
  }

  form.addEventListener("input", ({ target }) => {
    changed(target.type === "radio" ? WAIT_AFTER_CHOICE_MS : WAIT_AFTER_TYPING_MS);
  });
  form.addEventListener("submit", (event) => {
    if (unreachable || (!navigator.onLine && !heldButton)) {
      // Turning the page now would swap it for the browser's error page.
      event.preventDefault();
      heldButton = event.submitter ?? form.querySelector(".primary");
      unsent = true;
      return send();
    }
    clearTimeout(timer);
    unsent = false;
  });
  addEventListener("online", send);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && unsent) navigator.sendBeacon(form.dataset.autosave, current());
  });

  const draft = store.read();
  if (draft) restore(new URLSearchParams(draft));
}

function clearButtons(form) {
  // A question left out of a form keeps its stored answer, so send an empty value to clear it.
  form.addEventListener("formdata", ({ formData }) => {
    for (const box of form.querySelectorAll("[data-cleared]")) {
      if (!formData.has(box.name)) formData.set(box.name, "");
    }
  });
  for (const button of form.querySelectorAll("[data-clear]")) {
    button.hidden = false;
    button.addEventListener("click", () => {
      const box = button.closest(".question").querySelector(":checked");
      box.checked = false;
      box.toggleAttribute("data-cleared", true);
      box.focus();
      box.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
}

function numberKeys(form) {
  const questions = [...form.querySelectorAll(".question")];
  if (!form.querySelector(".option")) return;
  form.classList.add("has-keys");
  document.querySelector(".keys").hidden = false;
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea");
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!/^[1-9]$/.test(event.key)) return;
    const question =
      event.target.closest(".question") ?? questions.find((one) => !one.querySelector(":checked"));
    const box = question?.querySelectorAll("[type=radio]")[event.key - 1];
    if (!box) return;
    event.preventDefault();
    box.click();
    const next = questions[questions.indexOf(question) + 1];
    const target = next
      ? (next.querySelector(":checked") ?? next.querySelector("input, textarea"))
      : form.querySelector(".primary");
    target.focus({ preventScroll: true });
    (next ?? target).scrollIntoView({ block: "nearest" });
  });
}

// Going back to the consent page and agreeing again leads to the same response.
function keepTicket({ elements: { ticket } }) {
  ticket.value = history.state?.ticket ?? ticket.value;
  history.replaceState({ ticket: ticket.value }, "");
}

// A page that the browser kept in memory may be out of date, or no longer this person's.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const questionsForm = document.querySelector("[data-autosave]");
if (questionsForm) [clearButtons, numberKeys, autosave].forEach((add) => add(questionsForm));
if (document.querySelector("[data-ended]")) [true, false].forEach((s) => draftStore(s).drop());
document.querySelectorAll("[data-keeps-ticket]").forEach(keepTicket);
