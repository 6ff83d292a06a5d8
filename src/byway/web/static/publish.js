// The dialog that shows what would be committed or sent, and binds the answer to that.

import { ask } from "./dialogs.js";
import { fragment } from "./http.js";
import { $, $$, element, explain } from "./ui.js";

const TYPING_MS = 300;
let latest = 0;
let typing;

function choiceIn(form) {
  const { to, branch } = form.elements;
  const there = to.value === "there";
  return { to: there ? "commit" : to.value, there, branch: branch.disabled ? "" : branch.value.trim() };
}

/** Until the preview of the present choice is on screen, nothing can be sent. */
function previewSoon(form, ids, delay) {
  const [request, button, alert] = [++latest, $("[data-submit]", form), $("[role=alert]", form)];
  const { branch } = form.elements;
  branch.disabled = branch.parentElement.hidden = !["branch", "pull-request"].includes(form.elements.to.value);
  Object.assign(button, { disabled: true, textContent: $("[name=to]:checked", form).dataset.verb });
  alert.hidden = true;
  $(".shown", form).replaceChildren(element("p", { className: "muted" }, "Working it out…"));
  clearTimeout(typing);
  typing = setTimeout(async () => {
    const shown = await fragment(`/parts/outgoing?${new URLSearchParams({ ids, ...choiceIn(form) })}`).catch((e) => e);
    if (request !== latest) return;
    if (shown instanceof Error) {
      $(".shown", form).replaceChildren();
      Object.assign(alert, { hidden: false, textContent: explain(shown) });
    } else {
      $(".shown", form).replaceChildren(shown);
      branch.placeholder = $(".outgoing", form).dataset.branch;
      button.disabled = false;
    }
  }, delay);
}

/** Resolves with the body for /api/publish. `choices` are the values of `to` that are offered. */
export function askWhereTo(subject, ids, choices, { to = choices[0], branch = "" } = {}) {
  const form = $("#publish form");
  const body = () => ({ ids, ...choiceIn(form), confirm: true, expect: $(".outgoing", form).dataset.digest });
  return ask("publish", subject, body, () => {
    for (const input of $$("[name=to]", form)) {
      input.disabled = input.parentElement.hidden = !choices.includes(input.value);
      input.checked = input.autofocus = input.value === to;
    }
    $("fieldset", form).hidden = choices.length === 1;
    form.elements.branch.value = branch;
    form.oninput = ({ target }) => target.name && previewSoon(form, ids, TYPING_MS);
    previewSoon(form, ids, 0);
  });
}
