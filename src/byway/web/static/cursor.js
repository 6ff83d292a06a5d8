// Which item is open, kept in step with the list and the address bar.

import * as card from "./card.js";
import * as list from "./list.js";
import { $, showError } from "./ui.js";

export const narrow = matchMedia("(max-width: 860px)");
let openId = null;
let turning = false;
let undo = null;

export const opened = () => openId;

/** Until the person moves on by hand, `u` means their last decision, whatever card has opened. */
export const offerUndo = (run) => (undo = run);
export const offeredUndo = () => undo;

function setAddress() {
  const address = (openId ? `/items/${openId}` : "/") + list.query();
  // On a phone the card is a screen of its own, which Back should leave.
  const isNewScreen = narrow.matches && openId && location.pathname === "/";
  history[isNewScreen ? "pushState" : "replaceState"](null, "", address);
}

export async function open(id, { focus = true, remember = true } = {}) {
  openId = id;
  list.setCurrent(id);
  if (remember) setAddress();
  if (focus) list.focusRow(id);
  await card.show(id).catch(showError);
  if (focus && narrow.matches) card.focus();
}

export function close() {
  const id = openId;
  openId = null;
  card.close();
  list.setCurrent(null);
  setAddress();
  list.focusRow(id);
}

/** Past the end of a page, on to the next or the previous one. */
export function step(direction) {
  undo = null;
  const id = list.neighbour(openId, direction);
  const pager = $(direction > 0 ? "#next" : "#previous");
  if (id) open(id);
  else if (!pager.disabled && !turning) turn(pager, direction).catch(showError);
}

async function turn(pager, direction) {
  turning = true;
  list.setFilters(JSON.parse(pager.dataset.set));
  await list.refresh({ replace: true }).finally(() => (turning = false));
  const id = list.neighbour(null, direction);
  if (id) await open(id);
}

/** Where there is room for a card, one is open. */
export function openFirst() {
  const first = list.neighbour(null, 1);
  if (first && !openId && !narrow.matches) open(first, { focus: false, remember: false });
}

/** After a decision: on to the next item, and the decided ones leave the list. */
export async function advance() {
  const next = list.neighbour(openId, 1) ?? list.neighbour(openId, -1);
  if (next && !narrow.matches) open(next);
  else close();
  await list.refresh({ replace: true });
  openFirst();
}

export async function filter(values) {
  undo = null;
  list.setFilters(values);
  await list.refresh({ replace: true });
  $("#list").scrollTo(0, 0);
  if (!list.rowOf(openId)) close();
  setAddress();
  openFirst();
}

addEventListener("popstate", () => {
  const id = location.pathname.split("/items/")[1];
  if (id) open(id, { remember: false });
  else if (openId && narrow.matches) close();
});
