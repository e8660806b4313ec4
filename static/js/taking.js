// Autosave and number keys. Every page also works without them.
"use strict";

const DRAFT_PREFIX = "draft:";
const DRAFT_KEY = DRAFT_PREFIX + location.pathname.split("/")[2];
const WAIT_AFTER_CHOICE_MS = 400;
const WAIT_AFTER_TYPING_MS = 1500;
const RETRY_MS = 3000;
const GIVE_UP_MS = 15000;
const TYPED_IN = "textarea, [type=text]";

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
    dropEveryones: () =>
      attempt((storage) => {
        const drafts = Object.keys(storage).filter((key) => key.startsWith(DRAFT_PREFIX));
        drafts.forEach((key) => storage.removeItem(key));
      }),
  };
}

function autosave(form) {
  const store = draftStore("shared" in form.dataset);
  const status = form.querySelector(".saving");
  const shownTurn = form.elements.turn.value;
  // `pressed` is the button that is waiting to turn the page.
  let timer, pressed;
  let unsent = false, sending = false, unreachable = false, restored = false;

  const current = () => new URLSearchParams(new FormData(form));

  function report(text, urgent = false) {
    status.textContent = text;
    status.classList.toggle("urgent", urgent);
  }

  function sendIn(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(send, milliseconds);
  }

  // The script also turns the page, as the browser would swap it for its own error page if the
  // connection were dead. One request goes at a time, so an older cannot land after a newer.
  async function send() {
    if (sending || !(unsent || pressed)) return;
    const button = pressed, body = current();
    if (button?.name) body.set(button.name, button.value);
    sending = true;
    unsent = false;
    const reply = await fetch(button ? location.pathname : form.dataset.autosave, {
      method: "POST",
      body,
      headers: { "X-Page-Script": "1" },
      signal: AbortSignal.timeout(GIVE_UP_MS),
    }).catch(() => null);
    sending = false;
    unreachable = !reply || reply.status >= 500;
    if (unreachable) {
      unsent = true;
      report(status.dataset.offline, true);
      return sendIn(RETRY_MS);
    }
    if (reply.ok) form.elements.turn.value = shownTurn; // A restored draft is now up to date.
    if (button) return turnPage(reply, button);
    if (unsent || pressed) return send();
    if (reply.ok || reply.status === 409) store.drop();
    if (reply.status !== 409) report(reply.ok ? status.dataset.saved : status.dataset.refused);
    else if (restored) location.replace("?stale");
    else report(status.dataset.stale, true);
    restored = false;
  }

  function turnPage(reply, button) {
    pressed = null;
    unsent = false;
    clearTimeout(timer);
    const next = reply.headers.get("Location");
    if (next || reply.status === 409) store.drop();
    if (next) {
      const isThisPage = new URL(next, location).pathname === location.pathname;
      return isThisPage ? location.replace(next) : location.assign(next);
    }
    // Nothing was stored. Let the browser send the form itself, and show the reason.
    form.removeEventListener("submit", press);
    form.requestSubmit(button);
  }

  function press(event) {
    event.preventDefault();
    pressed = event.submitter ?? form.querySelector(".primary");
    send();
  }

  function changed(wait) {
    unsent = true;
    pressed = null;
    store.write(current());
    if (!unreachable) report("");
    sendIn(wait);
  }

  // The draft keeps its own turn and tab, so that the server can tell whether it is out of date.
  function restore(draft) {
    if (draft.get("stamp") !== form.elements.stamp.value) return;
    for (const field of form.querySelectorAll(".question [name], [name=turn], [name=tab]")) {
      if (field.type === "checkbox") {
        field.checked = draft.getAll(field.name).includes(field.value);
        continue;
      }
      if (!draft.has(field.name)) continue;
      const value = draft.get(field.name);
      if (field.type !== "radio") field.value = value;
      else field.checked = field.value === value;
      field.toggleAttribute("data-cleared", value === "");
    }
    restored = true;
    changed(0);
  }

  form.addEventListener("input", ({ target }) => {
    changed(target.matches(TYPED_IN) ? WAIT_AFTER_TYPING_MS : WAIT_AFTER_CHOICE_MS);
  });
  form.addEventListener("submit", press);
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
  const radios = (question) => question?.querySelectorAll("[type=radio]") ?? [];
  const isOpen = (question) => radios(question).length && !question.querySelector(":checked");
  if (!radios(form).length) return;
  form.classList.add("has-keys");
  document.querySelector(".keys").hidden = false;
  // A click leaves the focus on a question that is done with, so a key then goes to the next.
  let clicked;
  form.addEventListener("pointerdown", ({ target }) => {
    clicked = target.closest(".option")?.closest(".question");
  });
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches(`${TYPED_IN}, select`);
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const focused = event.target.closest(".question"), wasClicked = focused && focused === clicked;
    if (!/^[0-9]$/.test(event.key) && event.key !== "Shift") clicked = null;
    if (!/^[1-9]$/.test(event.key)) return;
    const ahead = questions.slice(questions.indexOf(focused) + 1);
    const question = focused && !wasClicked ? focused : ahead.find(isOpen);
    const radio = radios(question)[event.key - 1];
    if (!radio) return;
    event.preventDefault();
    clicked = null;
    radio.click();
    const box = radio.parentNode.nextElementSibling;
    const next = box?.matches(".box") ? box : questions[questions.indexOf(question) + 1];
    const target = next
      ? (next.querySelector("input:checked") ?? next.querySelector("input, textarea, select"))
      : form.querySelector(".primary");
    target.focus({ preventScroll: true });
    (next ?? target).scrollIntoView({ block: "nearest" });
  });
}

// Even without cookies, going back to the consent page and agreeing leads to the same response.
function keepTicket({ elements: { ticket } }) {
  ticket.value = history.state?.ticket ?? ticket.value;
  history.replaceState({ ticket: ticket.value }, "");
}

if (location.pathname.startsWith("/r/")) {
  // A page that the browser kept in memory may be out of date, or no longer this person's.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  // A page that hands a text back answers a POST. This makes Back and Reload fetch it instead.
  history.replaceState(null, "");
}

const questionsForm = document.querySelector("[data-autosave]");
if (questionsForm) [clearButtons, numberKeys, autosave].forEach((add) => add(questionsForm));
document.querySelectorAll("[data-keeps-ticket]").forEach(keepTicket);
const stores = [true, false].map(draftStore);
if (document.querySelector("[data-ended]")) stores.forEach((store) => store.drop());
document.querySelector("[data-clears-computer]")?.addEventListener("submit", () => {
  stores.forEach((store) => store.dropEveryones());
});
