// Lifts mutes, and keeps the figures in step with what is done on this page.

import { post, redraw } from "./http.js";
import { $, showError, toast } from "./ui.js";

async function lift(button) {
  button.disabled = true;
  try {
    await post(`/api/mutes/lift?project=${button.dataset.project}`, { targets: [JSON.parse(button.dataset.lift)] });
  } finally {
    await redraw().finally(() => (button.disabled = false));
  }
  $("#muted-heading").focus();
  toast("Lifted. You will hear of it again.");
}

$("#main").addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-lift]");
  // The second half of a double click would land on the next row's button.
  if (button && detail < 2) lift(button).catch(showError);
});
document.addEventListener("byway:scanned", () => redraw().catch(showError));
