// The builder for conditions. It starts from the server's tree and writes the typed form,
// which is what is sent. A condition nested more deeply than it shows stays typed.
"use strict";

(() => {
  const { subjects, own, verbs } = JSON.parse(document.getElementById("subjects").textContent);
  const MAX_DEPTH = 2;
  const SIGNS = { below: "<", at_most: "<=", above: ">", at_least: ">=" };
  const PRESENCE = ["answered", "shown"];
  const OPERATORS = {
    code: ["chose", ...PRESENCE],
    tick: ["chose", "shown"],
    number: ["at_least", "at_most", "above", "below", "equals", ...PRESENCE],
    text: ["equals", "contains", ...Object.keys(SIGNS), ...PRESENCE],
    group: ["answered", "contains", "shown"],
    nothing: ["shown"],
  };
  const TICKED = 2;
  const byKey = new Map([own, ...subjects].map((subject) => [subject.key, subject]));
  const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
  const depthOf = (node) => (node.parts ? 1 + Math.max(...node.parts.map(depthOf)) : 0);
  const isKnown = (node) => (node.parts ? node.parts.every(isKnown) : byKey.has(node.key));

  function ruleElement(node, offered) {
    const rule = fromTemplate("condition-rule");
    const [subject, verb, value, choices] = [".subject", ".verb", ".value", ".choices"].map((part) => rule.querySelector(part));
    const showParts = () => {
      const operator = verb.value.replace("not ", "");
      choices.hidden = operator !== "chose";
      value.hidden = operator === "chose" || PRESENCE.includes(operator);
    };
    const fill = ({ operator, negated, codes = [] }) => {
      const { sort, options = [] } = byKey.get(subject.value);
      const operators = [...new Set([...OPERATORS[sort], operator ?? OPERATORS[sort][0]])];
      verb.replaceChildren(...operators.flatMap((one) => [new Option(verbs[one][0], one), new Option(verbs[one][1], `not ${one}`)]));
      if (operator) verb.value = (negated ? "not " : "") + operator;
      const ticked = !operator && sort === "tick" ? [TICKED] : codes;
      choices.replaceChildren(...options.map(([code, text]) => {
        const box = Object.assign(document.createElement("input"), { type: "checkbox", value: code, checked: ticked.includes(code) });
        const label = Object.assign(document.createElement("label"), { className: "check small" });
        label.append(box, text.slice(0, 80));
        return label;
      }));
      showParts();
    };
    subject.append(...offered.map((one) => new Option(one.name, one.key)));
    subject.value = node.key;
    value.value = node.value ?? "";
    fill(node.isNew ? {} : { operator: "chose", ...node });
    subject.addEventListener("input", () => fill({}));
    verb.addEventListener("input", showParts);
    rule.querySelector("button").addEventListener("click", () => {
      const group = rule.closest(".rules");
      rule.remove();
      const outer = group.parentElement.closest(".rules");
      const isSpent = outer && !group.querySelector(".rule");
      if (isSpent) group.remove();
      changed(isSpent ? outer : group).querySelector(":scope > p > [data-add=rule]").focus();
    });
    return rule;
  }

  function groupElement(node, offered) {
    const group = fromTemplate("condition-group");
    const parts = group.querySelector(".parts");
    const element = (part) => (part.parts ? groupElement : ruleElement)(part, offered);
    const newRule = () => ({ key: (offered[0] === own ? own : offered.at(-1)).key, isNew: true });
    group.querySelector("select").value = (node.negated ? "not " : "") + node.operator;
    const add = (name, part) => group.querySelector(`[data-add=${name}]`).addEventListener("click", () => {
      parts.append(element(part()));
      changed(group);
      parts.lastElementChild.querySelector(".subject").focus();
    });
    add("rule", newRule);
    add("group", () => ({ operator: "any", parts: [newRule(), newRule()] }));
    parts.append(...node.parts.map(element));
    return group;
  }

  function changed(element) {
    element.dispatchEvent(new Event("input", { bubbles: true }));
    return element;
  }

  // Empty for a rule that is not complete.
  function typedRule(rule) {
    const { typed, options = [], sort } = byKey.get(rule.querySelector(".subject").value);
    const verb = rule.querySelector(".verb").value;
    const operator = verb.replace("not ", "");
    const not = verb === operator ? "" : "not ";
    if (PRESENCE.includes(operator)) return `${not}${operator}(${typed})`;
    if (operator === "chose") {
      const codes = [...rule.querySelectorAll(":checked[type=checkbox]")].map((box) => Number(box.value));
      const labels = new Map(options);
      if (!codes.length) return "";
      if (sort === "number" || new Set(labels.values()).size < labels.size) return `${not}chose(${typed}, ${codes.join(", ")})`;
      return `${typed} ${not}in ${JSON.stringify(codes.map((code) => labels.get(code)))}`;
    }
    const text = rule.querySelector(".value").value.trim();
    if (!text) return "";
    const value = /^-?(0|[1-9]\d{0,14})$/.test(text) ? text : JSON.stringify(text);
    return not + (SIGNS[operator] ? `${typed} ${SIGNS[operator]} ${value}` : `${operator}(${typed}, ${value})`);
  }

  function typedGroup(group, isInner = false) {
    const joining = group.querySelector("select").value;
    const typed = (part) => (part.matches(".rule") ? typedRule(part) : typedGroup(part, true));
    const parts = [...group.querySelector(".parts").children].map(typed).filter(Boolean);
    const text = parts.join(joining.endsWith("all") ? " and " : " or ");
    if (text && joining.startsWith("not")) return `not (${text})`;
    return isInner && parts.length > 1 ? `(${text})` : text;
  }

  function build(holder) {
    const field = holder.querySelector("textarea");
    const tree = holder.dataset.tree ? JSON.parse(holder.dataset.tree) : null;
    const offered = "own" in holder.dataset ? [own, ...subjects] : subjects;
    if (tree ? depthOf(tree) > MAX_DEPTH || !isKnown(tree) : field.value) return;
    const group = groupElement(tree?.parts ? tree : { operator: "all", parts: tree ? [tree] : [] }, offered);
    const footer = group.lastElementChild;
    footer.querySelector("[data-empty]").textContent = holder.dataset.empty;
    for (const button of footer.querySelectorAll("button")) button.hidden = !offered.length;
    footer.querySelector("[data-add=typed]").addEventListener("click", () => {
      group.remove();
      field.hidden = false;
      field.focus();
    });
    group.addEventListener("input", () => (field.value = typedGroup(group)));
    field.hidden = true;
    holder.append(group);
  }

  document.addEventListener("submit", (event) => {
    const rule = [...event.target.querySelectorAll(".rule")].find((one) => one.offsetParent && !typedRule(one));
    if (!rule) return;
    event.preventDefault();
    const control = rule.querySelector(".value:not([hidden]), .choices input") ?? rule.querySelector(".verb");
    control.setCustomValidity(rule.dataset.incomplete);
    control.reportValidity();
    rule.addEventListener("input", () => control.setCustomValidity(""), { once: true });
  });

  document.addEventListener("line-added", ({ target }) => target.querySelectorAll(".condition").forEach(build));
  document.querySelectorAll(".condition").forEach(build);
})();
