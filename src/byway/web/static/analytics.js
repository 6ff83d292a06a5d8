// Lifts mutes.

import { post } from "./http.js";
import { $, $$, showError, toast } from "./ui.js";

async function lift(button) {
  await post("/api/mutes/lift", { targets: [JSON.parse(button.dataset.lift)] });
  button.closest("li").remove();
  $("#muted-heading").focus();
  toast("Lifted. You will hear of it again.");
}

for (const button of $$("[data-lift]")) button.onclick = () => lift(button).catch(showError);
