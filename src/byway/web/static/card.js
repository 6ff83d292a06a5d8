// The open card: loading it, keeping what was typed in it, and showing a run.

import { fragment } from "./http.js";
import { $, $$, element } from "./ui.js";

const OUTPUT_POLL_MS = 400;
const pane = $("#detail");
const unfolded = []; // the score and the history stay as they were left, from card to card
const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
let latestRequest = 0;
let loading = Promise.resolve();

export const current = () => $(".item", pane);
export const draft = () => $(".answer textarea", pane);
const draftKey = (id) => `byway-draft-${id}`;
export const forgetDraft = (id) => sessionStorage.removeItem(draftKey(id));

pane.addEventListener("input", ({ target }) => sessionStorage.setItem(draftKey(current().dataset.id), target.value));

/** On an answered question the box is folded away, so that no stray key rewrites the answer. */
export function revealDraft() {
  draft()?.closest("details")?.setAttribute("open", "");
  return draft();
}

const load = (id) => fragment(`/parts/items/${id}`).then((markup) => $(".item", markup));

/** Until the new card arrives the old one is inert, so no key can decide on the wrong item. */
export const show = (id) => (loading = swapIn(id));
export const loaded = () => loading.catch(() => {});

async function swapIn(id) {
  const request = ++latestRequest;
  const hadFocus = pane.contains(document.activeElement);
  pane.inert = true;
  try {
    const item = await load(id);
    if (request === latestRequest) put(item);
  } catch (error) {
    if (request === latestRequest && current()?.dataset.id !== id) current()?.remove();
    throw error;
  } finally {
    if (request === latestRequest) pane.inert = false;
  }
  if (hadFocus && request === latestRequest) focus();
}

function put(item) {
  for (const time of $$("time[data-local]", item)) {
    const moment = new Date(time.dateTime);
    if (!Number.isNaN(moment.getTime())) time.textContent = localTime.format(moment);
  }
  for (const [place, part] of $$(".background details", item).entries()) {
    part.open = unfolded[place];
    part.ontoggle = () => (unfolded[place] = part.open);
  }
  current()?.remove();
  pane.append(item);
  if (draft()) draft().value = sessionStorage.getItem(draftKey(item.dataset.id)) ?? "";
  if (draft()?.value) revealDraft();
  for (const output of $$(".output pre, .earlier-run pre", item)) output.scrollTop = output.scrollHeight;
  if (isRunning(item)) followRun(item);
}

const isRunning = (item) => item.dataset.status === "in-progress";

async function followRun(item) {
  const output = $(".output pre", item);
  output.scrollIntoView({ block: "nearest" });
  while (item.isConnected) {
    const seconds = Math.floor((Date.now() - new Date(item.dataset.started)) / 1000);
    $(".elapsed", item).textContent = seconds >= 0 ? `${seconds} s` : "";
    await new Promise((resolve) => setTimeout(resolve, OUTPUT_POLL_MS));
    const fresh = await fragment(`/parts/items/${item.dataset.id}/output`).catch(() => null);
    const step = fresh && $("pre", fresh).dataset.step;
    if (step && step !== $(".step", item).textContent) $(".step", item).textContent = step;
    const text = fresh && $("pre", fresh).textContent;
    if (!text || text === output.textContent) continue;
    const following = output.scrollHeight - output.scrollTop - output.clientHeight < 30;
    output.textContent = text;
    if (following) output.scrollTop = output.scrollHeight;
  }
}

export function close() {
  latestRequest++;
  pane.inert = false;
  current()?.remove();
}

export function focus() {
  $(".scroll", pane)?.focus({ preventScroll: true });
}

/** What could be decided on is never swapped behind the reader's back: they are told instead. */
export async function noticeChange() {
  const old = current();
  if (!old || pane.inert) return;
  const item = await load(old.dataset.id);
  if (old !== current() || pane.inert || (old.ariaBusy && !isRunning(item))) return;
  const differs = item.dataset.digest !== old.dataset.digest;
  if (!differs && item.dataset.updated === old.dataset.updated) return;
  const decidable = $("[data-do]:not([data-do=close], [data-do=reload], [data-do=stop], [data-do=reopen])", item);
  const inUse = draft()?.value || $("dialog[open]") || document.activeElement === draft();
  if (differs && !isRunning(old) && (inUse || decidable)) {
    $(".outdated", old).hidden = false;
  } else if (differs || !inUse) {
    const [hadFocus, position] = [old.contains(document.activeElement), $(".scroll", old).scrollTop];
    put(item);
    $(".scroll", item).scrollTop = position;
    if (hadFocus) focus();
  }
}

export function showRefusal(text) {
  const notice = element("p", { className: "notice red text" }, text);
  $(".refusal", pane).replaceChildren(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/** Runs `work` with the card's buttons off. */
export async function whileBusy(item, work) {
  const buttons = $$(".actions button:enabled:not(.stop), .question button", item);
  const timer = setTimeout(() => ($(".progress", item).hidden = !("runs" in item.dataset)), 300);
  if (item.contains(document.activeElement)) focus();
  item.ariaBusy = "true";
  buttons.forEach((button) => (button.disabled = true));
  try {
    return await work();
  } finally {
    clearTimeout(timer);
    item.ariaBusy = null;
    $(".progress", item).hidden = true;
    buttons.forEach((button) => (button.disabled = false));
  }
}
