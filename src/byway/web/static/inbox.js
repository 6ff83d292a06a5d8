// Wires the inbox page to the mouse and the keyboard.

import { decideSelection } from "./bulk.js";
import * as card from "./card.js";
import * as cursor from "./cursor.js";
import { decide } from "./decide.js";
import * as list from "./list.js";
import { follow } from "./live.js";
import * as selection from "./selection.js";
import { $, isTyping, onKeys, showError, withoutKeys } from "./ui.js";

const TYPING_MS = 150;
const DOUBLE_PRESS_MS = 600;
const BULK_KEYS = { a: "accept", r: "reject", s: "defer", p: "publish", u: "reopen" };
// These only open a dialog, so they may wait for a card that is still on its way. Others may not.
const ASKING_KEYS = ["v", "p", "r", "s", "m"];
const filters = $("#filters");
let typing;
let lastBulk = { key: "", at: 0 };

const filter = (values) => cursor.filter(values).catch(showError);
const applyFilters = () => filter(Object.fromEntries(new FormData(filters)));

async function sortIn() {
  await list.refresh({ replace: true }).catch(showError);
  if (!list.query().includes("offset")) $("#list").scrollTo(0, 0);
  cursor.openFirst();
}

function onClick(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const control = event.target.closest(".row > a, [data-open], [data-set], [data-do], [data-bulk]");
  if (!control) return;
  event.preventDefault();
  // The second half of a double click would land on the next card's button.
  if (event.detail > 1 && control.matches("[data-do], [data-bulk]")) return;
  const { open, set, do: action, answer, bulk } = control.dataset;
  if (!action && !bulk) cursor.offerUndo(null);
  if (set) filter(JSON.parse(set));
  else if (action) decide(action, answer && JSON.parse(answer));
  else if (bulk) decideSelection(bulk).catch(showError);
  else cursor.open(open ?? control.parentElement.dataset.id);
}

/** A key presses the button that shows it: the selection's, else the open card's. */
function press(key) {
  // The second half of a double press would land on the open card.
  if (key === lastBulk.key && performance.now() - lastBulk.at < DOUBLE_PRESS_MS) return;
  if (selection.selected().length) {
    if (!ASKING_KEYS.includes(key)) lastBulk = { key, at: performance.now() };
    $(`[data-bulk="${BULK_KEYS[key]}"]:not([hidden])`)?.click();
  } else if (!$("#detail").inert) {
    $(`.item [data-key="${key}"]`)?.click();
  } else if (ASKING_KEYS.includes(key)) {
    withoutKeys(card.loaded()).then(() => press(key));
  }
}

function undo() {
  const offered = $(".toast .action");
  if (selection.selected().length) press("u");
  else if (cursor.offeredUndo()) cursor.offeredUndo()();
  else if (offered && !$('.item [data-key="u"]')) offered.click();
  else press("u");
}

function toggleSelection() {
  const row = list.rowOf(cursor.opened());
  if (row) $("input", row).click();
}

function escape() {
  if (isTyping()) document.activeElement.blur();
  else if (selection.selected().length) selection.clear();
  else if (cursor.narrow.matches && cursor.opened()) cursor.close();
  list.focusRow(cursor.opened());
}

/** Inside the card, the arrows scroll it. */
const arrow = (direction) => (event) => !event.target.closest(".item") && cursor.step(direction);

$("#main").addEventListener("click", onClick);
$("#news").onclick = sortIn;
document.addEventListener("byway:scanned", sortIn);
filters.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, TYPING_MS);
};
filters.onkeydown = (event) => {
  if (event.key !== "Enter" || event.target.matches("select")) return;
  event.preventDefault();
  clearTimeout(typing);
  applyFilters().then(() => list.focusRow(cursor.opened() ?? list.neighbour(null, 1)));
};
$("#detail").addEventListener("submit", (event) => {
  event.preventDefault();
  decide("answer", card.draft().value);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== lastBulk.key) lastBulk.key = "";
  if ($("dialog[open]") || event.isComposing) return;
  if (event.key === "Escape") escape();
  if (event.key === "Enter" && !event.shiftKey && event.target === card.draft()) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

onKeys(
  { j: () => cursor.step(1), k: () => cursor.step(-1), ArrowDown: arrow(1), ArrowUp: arrow(-1) },
  { repeat: true },
);
for (const key of "apwvrsmdbl123456789") onKeys({ [key]: () => press(key) });
onKeys({
  u: undo,
  c: () => $(".progress:not([hidden]) + .stop")?.click(),
  x: toggleSelection,
  X: () => selection.selectPage(!selection.coversPage()),
  o: card.focus,
  t: () => withoutKeys(card.loaded()).then(() => card.revealDraft()?.focus()),
  "/": () => filters.elements.q.focus(),
  ".": () => $("#news").click(),
  "[": () => $("#previous").click(),
  "]": () => $("#next").click(),
});

const { opened } = $("#detail").dataset;
if (opened) cursor.open(opened, { remember: false });
else cursor.openFirst();
if ("partial" in $("#queue").dataset) list.refresh().catch(showError);
follow();
