// The ticked items. A tick outlives paging and searching, and remembers the item as it was shown.

import { $, $$ } from "./ui.js";

const ticked = new Map();
const rows = () => $$("#list .row");
const liveRows = () => rows().filter((row) => !row.dataset.gone);

export const selected = () => [...ticked.values()];
export const coversPage = () => liveRows().every((row) => ticked.has(row.dataset.id));

function tick(row, checked) {
  const { id, digest } = row.dataset;
  // The open card may still show an older version than its row does.
  const open = $("#detail:not([inert]) .item")?.dataset;
  const seen = open?.id === id ? open.digest.slice(0, digest.length) : digest;
  if (!checked) ticked.delete(id);
  else if (!ticked.has(id)) ticked.set(id, { ...row.dataset, digest: seen, title: $(".title", row).textContent });
}

export function selectPage(checked) {
  for (const row of checked ? liveRows() : rows()) tick(row, checked);
  show();
}

export function clear() {
  ticked.clear();
  show();
}

export function show() {
  for (const row of rows()) $("input", row).checked = ticked.has(row.dataset.id);
  const here = rows().filter((row) => ticked.has(row.dataset.id)).length;
  const elsewhere = ticked.size > here ? `, ${ticked.size - here} not in view` : "";
  $("#bulk").hidden = !ticked.size;
  $("#bulk span").textContent = `${ticked.size} selected${elsewhere}`;
  $("#bulk input").checked = here > 0 && coversPage();
  $("#bulk input").indeterminate = here > 0 && !coversPage();
  for (const button of $$("[data-bulk]")) {
    const { bulk, from } = button.dataset;
    const applies = (item) => from.split(" ").includes(item.status) && (bulk !== "publish" || item.edits);
    button.hidden = !selected().some(applies);
  }
}

$("#list").addEventListener("change", ({ target }) => {
  tick(target.closest(".row"), target.checked);
  show();
});
$("#bulk input").onchange = ({ target }) => selectPage(target.checked);
