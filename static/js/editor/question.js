// Shows the settings that a question's kind has.
"use strict";

(() => {
  const { types } = JSON.parse(document.getElementById("for-script").textContent);
  const form = document.getElementById("question");
  const { kind, role, text } = form.elements;

  function showSettings() {
    const { settings, roles, words } = types[kind.value];
    for (const part of form.querySelectorAll("[data-for]")) part.hidden = !settings.includes(part.dataset.for);
    for (const option of role.options) option.hidden = option.disabled = !roles.includes(option.value);
    for (const name of form.querySelectorAll("[data-words]")) name.textContent = words[name.dataset.words];
    text.labels[0].textContent = words.text;
    form.dataset.kind = kind.value;
  }

  function showMessage() {
    const isChecked = form.elements.valid_if.value || form.querySelector("[name=option_right]:checked");
    document.getElementById("wrong-answer").hidden = !isChecked && !form.elements.invalid_message.value;
  }

  let isRoleChosen = form.elements.seen.value !== "new";
  role.addEventListener("input", () => (isRoleChosen = true));
  kind.addEventListener("input", () => {
    const { roles } = types[kind.value];
    if (!isRoleChosen || !roles.includes(role.value)) role.value = roles[0];
    showSettings();
  });
  form.addEventListener("line-added", showSettings);
  form.addEventListener("input", showMessage);
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  showSettings();
  showMessage();
  if (!text.value) text.focus({ preventScroll: true });
})();
