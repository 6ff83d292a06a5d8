// A decision's page. The server does the sums, so trial weights rank exactly as kept ones will.

import { get, post } from "./http.js";
import { $, $$, element, explain, showError, visible } from "./ui.js";

const { slug, digest } = $("#decision").dataset;
const api = `/api/decisions/${encodeURIComponent(slug)}`;
const sliders = $$(".matrix input");
const rows = new Map($$(".matrix tbody tr").map((row) => [JSON.parse(row.dataset.name), row]));
const [recommended] = rows.keys();
const deciding = $$("#confirm, #override");
let newestRequest = 0;

const weights = () => Object.fromEntries(sliders.map((each) => [each.name, Number(each.value)]));

let ranked = weights();

function showWeights() {
  const changed = sliders.some((each) => each.value !== each.defaultValue);
  // What is confirmed has to be what is shown.
  for (const button of deciding) button.disabled = changed;
  for (const each of sliders) $(`[data-shows="${each.name}"]`).textContent = each.value;
  return changed;
}

async function recompute() {
  const [changed, wanted, request] = [showWeights(), weights(), ++newestRequest];
  const ranking = await get(`${api}/ranking?${new URLSearchParams(wanted)}`).catch((error) => {
    if (request !== newestRequest) return;
    // Back to the weights that the totals on the page were worked out with.
    for (const each of sliders) each.value = ranked[each.name];
    showWeights();
    throw error;
  });
  if (request !== newestRequest) return;
  ranked = wanted;

  for (const { name, total } of ranking.candidates.filter(({ name }) => rows.has(name))) {
    $(".total", rows.get(name)).textContent = total;
    $(".matrix tbody").append(rows.get(name));
  }
  $("#possible").textContent = ranking.best_possible;
  $("#flips").replaceChildren(...ranking.flips.map((line) => element("li", {}, line)));
  const { name: best } = ranking.candidates[0];
  const leader = visible(best);
  $("#trial").hidden = !changed;
  $("#trial-text").textContent =
    best === recommended
      ? `With these weights ${leader} still leads.`
      : `With these weights ${leader} leads. Keep them and it is falsified and defended in turn; ` +
        "to choose it now, reset them and override.";
}

async function confirm(choice = {}) {
  const result = await post(`${api}/confirm`, { expect: digest, ...choice });
  const facts = [
    `Recorded in ${result.path}.`,
    ...result.deferred.map((name) => `Deferred: ${name}.`),
    ...result.paused_features.map((name) => `The paused feature ${name} can go on.`),
    ...result.warnings,
  ];
  $("#overriding").close();
  const outcome = element(
    "div",
    { tabIndex: -1 },
    element("h2", {}, `Confirmed: ${result.chosen}`),
    ...facts.map((line) => element("p", { className: "text" }, line)),
  );
  $("#verdict").replaceChildren(outcome);
  outcome.focus();
  for (const slider of sliders) slider.disabled = true;
}

/** Runs an action with its button held down, so that a double click acts once. */
function onClick(selector, action) {
  $(selector)?.addEventListener("click", async ({ currentTarget: button }) => {
    button.disabled = true;
    await action().catch(showError);
    button.disabled = false;
  });
}

for (const slider of sliders) slider.addEventListener("input", () => recompute().catch(showError));
onClick("#reset", () => {
  for (const slider of sliders) slider.value = slider.defaultValue;
  return recompute();
});
onClick("#keep", async () => {
  await post(`${api}/weights`, { weights: weights(), expect: digest });
  location.reload();
});
onClick("#confirm", () => confirm());
$("#override")?.addEventListener("click", () => $("#overriding").showModal());
$("#cancel")?.addEventListener("click", () => $("#overriding").close());
$("#overriding form")?.addEventListener("submit", (event) => {
  event.preventDefault();
  confirm(Object.fromEntries(new FormData(event.target))).catch((error) =>
    Object.assign($("#overriding [role=alert]"), { hidden: false, textContent: explain(error) }),
  );
});
