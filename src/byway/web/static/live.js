// Follows the store's change feed, so the page sees what any process or server wrote.

import * as card from "./card.js";
import * as cursor from "./cursor.js";
import { fragment, get } from "./http.js";
import * as list from "./list.js";
import * as notify from "./notify.js";
import { $ } from "./ui.js";

const POLL_MS = 1000;
const HIDDEN_POLL_MS = 10_000;
const AGES_MS = 60_000;
const PULSE_REST = 20; // times as long as the last report took
const TROUBLE = { not_signed_in: "Signed out", store_unavailable: "Store unavailable" };

let position = Number($("#list").dataset.lastChange);
let { cursor: place = "", leftOut = "" } = $("#list").dataset; // in a list of all projects
let refreshed = Date.now();
let pulse = { wanted: true, notBefore: 0 };

const feedAfter = (last, cursor) => `/api/changes?after=${last}${cursor ? `&cursor=${cursor}` : ""}`;

async function catchUp() {
  const feed = await get(feedAfter(position, place));
  const { changes, last, cursor: reached = "", left_out: missing = [] } = feed;
  const absent = missing.map(({ id }) => id).join();
  if (last === position && reached === place && absent === leftOut && Date.now() - refreshed < AGES_MS) return;
  for (const { suggestion_id: id, entry } of changes) {
    if (entry.action === "created" || entry.details.to === "pending") list.noteArrival(id);
    if (typeof entry.details.to === "string") list.noteStatus(id, entry.details.to);
  }
  pulse.wanted ||= last !== position;
  const missedSome = (changes.at(-1)?.seq ?? position) !== last;
  await list.refresh();
  if (missedSome || changes.some((change) => change.suggestion_id === cursor.opened())) {
    await card.noticeChange().catch((error) => {
      if (error.code !== "not_found") throw error;
    });
  }
  cursor.openFirst();
  [position, place, leftOut, refreshed] = [last, reached, absent, Date.now()];
}

async function updatePulse() {
  if (!pulse.wanted || Date.now() < pulse.notBefore) return;
  const started = Date.now();
  pulse = { wanted: false, notBefore: Infinity };
  try {
    $("#pulse").replaceChildren(await fragment("/parts/pulse"));
  } catch {
    pulse.wanted = true;
  }
  pulse.notBefore = Date.now() + (Date.now() - started) * PULSE_REST;
}

function pause() {
  return new Promise((resolve) => {
    setTimeout(resolve, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
    document.onvisibilitychange = resolve;
  });
}

export async function follow() {
  for (;;) {
    updatePulse();
    await pause();
    try {
      const before = feedAfter(position, place);
      await catchUp();
      await notify.consider(before, feedAfter(position, place), feedAfter);
      $("#offline").hidden = true;
    } catch (error) {
      Object.assign($("#offline"), { hidden: false, textContent: TROUBLE[error.code] ?? "Offline" });
    }
  }
}
