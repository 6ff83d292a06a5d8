// The ranked list: its filters, its selection, and keeping it fresh without moving anything.

import { fragment, post } from "./http.js";
import * as selection from "./selection.js";
import { $, $$, isTyping } from "./ui.js";

const AT_WORK_MS = 30_000;
const MOST_PAGES_FOLLOWED = 20;
const list = $("#list");
const body = $("ol", list);
const filters = new URLSearchParams(location.search);
const reported = new Set();
const arrived = new Set();
let lastInput = -Infinity;
let latestRequest = 0;
let latestRefresh;
let pendingReplacement = false;
let filtersChanged = false;
let currentId = null;

export const rows = () => $$(".row", list);
export const rowOf = (id) => rows().find((row) => row.dataset.id === id);
export const query = () => (filters.size ? `?${filters}` : "");

for (const name of ["keydown", "pointerdown", "wheel"]) {
  document.addEventListener(name, () => (lastInput = performance.now()), { passive: true });
}

function isInUse() {
  const recently = performance.now() - lastInput < AT_WORK_MS;
  const held = list.matches(":hover, :focus-within") || isTyping() || $("dialog[open]");
  return Boolean(recently || held || selection.selected().length);
}

export function setFilters(values) {
  filtersChanged = true;
  filters.delete("offset");
  for (const [name, value] of Object.entries(values)) {
    if (value) filters.set(name, value);
    else filters.delete(name);
    const field = $("#filters").elements[name];
    if (field && field.value !== value) field.value = value;
  }
}

export function setCurrent(id) {
  currentId = id;
  $$("[data-about]").forEach((notice) => notice.dataset.about === id && notice.remove());
  const current = rowOf(id);
  arrived.delete(id);
  current?.classList.remove("fresh");
  for (const row of rows()) {
    const link = $("a", row);
    link.ariaCurrent = row === current ? "true" : null;
    // One tab stop for the whole list; the arrow keys move within it.
    link.tabIndex = $("input", row).tabIndex = row === (current ?? rows()[0]) ? 0 : -1;
  }
}

/** The next or previous item that still belongs in this list. */
export function neighbour(id, step) {
  const ordered = step > 0 ? rows() : rows().reverse();
  const after = ordered.slice(ordered.indexOf(rowOf(id)) + 1);
  return after.find((row) => !row.dataset.gone)?.dataset.id;
}

/** Marks an item as new until it is opened. One that only moved up from the next page is not. */
export function noteArrival(id) {
  if (!rowOf(id)) arrived.add(id);
}

/** An item that left this list keeps its place, crossed out, until the list is next sorted. */
export function noteStatus(id, status) {
  const row = rowOf(id);
  if (!row) return;
  const word = status === "deferred" ? "snoozed" : status.replace("-", " ");
  if (status === row.dataset.status) delete row.dataset.gone;
  else row.dataset.gone = word.charAt(0).toUpperCase() + word.slice(1);
}

const pageOf = (wanted) => fragment(`/parts/list?${wanted}`);
const holds = (page, id) => $$(".row", page).some((row) => row.dataset.id === id);

/** The page to which other items' coming or going has pushed the open one, if there is one. */
async function pageHolding(id, page) {
  const { offset, limit, total } = $("#pager", page).dataset;
  const later = Array.from({ length: MOST_PAGES_FOLLOWED }, (_, n) => n + 1);
  const offsets = [-1, ...later].map((pages) => Number(offset) + pages * limit);
  for (const start of offsets.filter((each) => each >= 0 && each < total)) {
    const wanted = new URLSearchParams(filters);
    wanted.set("offset", start);
    const other = await pageOf(wanted);
    if (holds(other, id)) return { start, page: other };
  }
}

/** With `replace` the list is sorted afresh; otherwise only if nobody is using it. */
export function refresh({ replace = false } = {}) {
  pendingReplacement ||= replace;
  return (latestRefresh = load(++latestRequest));
}

async function load(request) {
  let fresh = await pageOf(filters);
  const idle = !isInUse() || !rows().some((row) => !row.dataset.gone);
  const [id, open] = [currentId, rowOf(currentId)];
  const pushedOff = open && !open.dataset.gone && !filtersChanged && !holds(fresh, id);
  const found = pushedOff && (pendingReplacement || idle) && (await pageHolding(id, fresh));
  // Callers go on to use the rows, so one that was overtaken waits for the one that draws them.
  if (request !== latestRequest) return latestRefresh;
  if (id !== currentId && !filtersChanged) return refresh();
  if (found) {
    fresh = found.page;
    filters.set("offset", found.start);
    history.replaceState(null, "", location.pathname + query());
  }
  const focused = document.activeElement;
  const focusedId = focused.closest(".row")?.dataset.id;
  const freshRows = $$(".row", fresh);
  for (const row of freshRows) row.classList.toggle("fresh", arrived.has(row.dataset.id));
  if (pendingReplacement || idle) body.replaceChildren(...freshRows);
  else updateInPlace(freshRows);
  pendingReplacement = filtersChanged = false;
  const notes = $$("#list > :not(ol)", fresh);
  $$(":scope > :not(ol)", list).forEach((note) => note.remove());
  list.append(...notes);
  for (const part of ["#tabs", "#left-out", "#expired", "#pager"]) swap($(part), $(part, fresh));
  addProjects($$("#projects option", fresh));
  afterRendering();
  if (focusedId && !focused.isConnected) focusRow(focusedId, { preventScroll: true });
  if (found) rowOf(id).scrollIntoView({ block: "nearest" });
}

/** A project that was first used since the page loaded joins the menu. */
function addProjects(options) {
  const listed = $$("#project option").map(({ value }) => value);
  $("#project")?.append(...options.filter(({ value }) => !listed.includes(value)));
}

function swap(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const place = $$("a, button", old).indexOf(document.activeElement);
  old.replaceWith(fresh);
  $$("a, button", fresh)[place]?.focus();
}

function updateInPlace(freshRows) {
  const anchor = $(".row:hover", list) ?? rowOf(currentId);
  const top = anchor?.getBoundingClientRect().top;
  for (const fresh of freshRows) {
    const row = rowOf(fresh.dataset.id);
    if (!row) {
      fresh.classList.toggle("unsorted", arrived.has(fresh.dataset.id));
      body.append(fresh);
      continue;
    }
    delete row.dataset.gone;
    delete row.dataset.lastSnooze;
    Object.assign(row.dataset, fresh.dataset);
    for (const part of [".title", ".byline", ".chips"]) swap($(part, row), $(part, fresh));
  }
  if (anchor) list.scrollTop += anchor.getBoundingClientRect().top - top;
}

export function focusRow(id, options) {
  const row = rowOf(id);
  if (row) $("a", row).focus(options);
}

// Expiry counts from when a person saw an item, so only rows that reach the screen are reported.
const watcher = new IntersectionObserver((entries) => {
  const seen = entries.filter((entry) => entry.isIntersecting && !document.hidden);
  const ids = seen.map((entry) => entry.target.dataset.id).filter((id) => !reported.has(id));
  ids.forEach((id) => reported.add(id));
  if (ids.length) post("/api/shown", { ids }).catch(() => ids.forEach((id) => reported.delete(id)));
});

function afterRendering() {
  const waiting = Number($("#tabs").dataset.waiting);
  const unsorted = $$(".unsorted:not([data-gone])", list).length;
  document.title = `${waiting ? `(${waiting}) ` : ""}Inbox · Byway`;
  $("#news").hidden = !unsorted;
  $("#news span").textContent = `${unsorted} new: sort in`;
  setCurrent(currentId);
  selection.show();
  watcher.disconnect();
  // A page left open in a window that nobody looks at has shown nothing.
  if (document.hasFocus()) $$("[data-unseen]", list).forEach((row) => watcher.observe(row));
}

document.addEventListener("click", async ({ target }) => {
  const ids = target.closest("[data-dismiss]")?.dataset.dismiss.split(" ");
  if (!ids) return;
  await post("/api/shown", { ids });
  await refresh();
});

addEventListener("focus", afterRendering);
afterRendering();
