// The dialogs that ask for more before a decision.

import { $, $$, explain } from "./ui.js";

/**
 * Resolves with what `submit` returns, or with nothing if cancelled.
 * A refusal is shown in the dialog, so that nothing typed is lost.
 */
export function ask(id, subject, submit, prepare = () => {}) {
  const dialog = $(`#${id}`);
  const [form, alert, button] = ["form", "[role=alert]", "[data-submit]"].map((s) => $(s, dialog));
  form.reset();
  alert.hidden = true;
  $(".subject", dialog).textContent = subject;
  prepare(form);
  dialog.showModal();
  return new Promise((resolve) => {
    let busy = false;
    $("[data-cancel]", dialog).onclick = () => dialog.close();
    // The last dialog's close event can arrive after this one has opened.
    dialog.onclose = () => dialog.open || busy || resolve();
    form.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      // The Enter that opened this dialog, still held down, must not also confirm it.
      if (event.repeat && !event.target.matches("textarea")) event.preventDefault();
      else if (event.ctrlKey || event.metaKey) button.click();
    };
    form.onsubmit = async (event) => {
      event.preventDefault();
      if (busy) return;
      busy = true;
      try {
        resolve(await submit(Object.fromEntries(new FormData(form))));
        dialog.close();
      } catch (error) {
        Object.assign(alert, { hidden: false, textContent: explain(error) });
        if (!dialog.open) dialog.showModal();
      }
      busy = false;
    };
  });
}

export const askReason = (subject, submit, kept = "") =>
  ask("reject", subject, ({ reason }) => submit(reason), (form) => (form.elements.reason.value = kept));

/** Names those of `items` that this snooze would mute. */
export function askUntil(subject, submit, items) {
  const muted = items.filter((item) => "lastSnooze" in item).map(({ title }) => `“${title}”`);
  return ask("snooze", subject, ({ span, until }) => submit(until.trim() || span), (form) => {
    $(".mutes", form).hidden = !muted.length;
    $(".mutes span", form).textContent = muted.join(", ");
  });
}

/** Repeats the card's own command and warnings, so that what is confirmed is what was shown. */
export function askConfirmation(subject, item) {
  const command = $(".command", item);
  return ask("confirm", subject, () => true, (form) => {
    const shown = $$(".command, .warning", item).map((part) => part.cloneNode(true));
    $(".shown", form).replaceChildren(...shown);
    $("[data-submit]", form).textContent = command ? "Run it" : "Apply it";
    $("[data-submit]", form).autofocus = true;
  });
}
