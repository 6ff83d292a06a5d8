// Decisions on a selection, and taking the last decision back.

import * as card from "./card.js";
import * as cursor from "./cursor.js";
import { askReason, askUntil } from "./dialogs.js";
import { post } from "./http.js";
import * as list from "./list.js";
import { askWhereTo } from "./publish.js";
import * as selection from "./selection.js";
import { plural, showError, toast } from "./ui.js";

export const PAST = { accept: "Accepted", reject: "Rejected", defer: "Snoozed", reopen: "Reopened" };
const MOST_NAMED = 5;
const unusedReasons = new Map();
let busy = false;

/** `items` have an id, a title and the digest of what was shown. */
function send(decision, items, details) {
  const expect = Object.fromEntries(items.map(({ id, digest }) => [id, digest]));
  return post("/api/bulk", { decision, ids: Object.keys(expect), expect, ...details });
}

/** A toast's action that reopens these records, unless someone has changed them since. */
export function takingBack(records) {
  const items = records.map(({ suggestion_id: id, title, digest }) => ({ id, title, digest }));
  const run = async () => {
    cursor.offerUndo(null);
    const result = await send("reopen", items);
    report("reopen", result, items);
    await list.refresh({ replace: true });
    if (result.changed.length) await cursor.open(result.changed[0].suggestion_id);
  };
  return { label: "Undo", run: () => run().catch(showError) };
}

function outcomes(decision, changed) {
  const answered = changed.filter((record) => record.status === "completed").length;
  const muted = changed.filter((record) => record.metadata.muted).length;
  const plain = changed.length - answered - muted;
  const place = decision === "accept" ? " Nothing was applied: see the Accepted tab." : "";
  return [
    plain && `${PAST[decision]} ${plural(plain, "item")}.${place}`,
    answered && `Answered ${plural(answered, "question")} as assumed: see the Closed tab.`,
    muted && `Muted ${plural(muted, "item")}.`,
  ].filter(Boolean);
}

function report(decision, { changed, refused }, items) {
  const lines = outcomes(decision, changed);
  for (const { suggestion_id: id, error } of refused.slice(0, MOST_NAMED)) {
    const why = error.message.replaceAll("\n", " ").replace(id, "it");
    lines.push(`Left out “${items.find((item) => item.id === id).title}”: ${why}`);
  }
  const others = refused.slice(MOST_NAMED).map(({ suggestion_id: id }) => items.find((item) => item.id === id).title);
  if (others.length) lines.push(`Also left out: ${others.join("; ")}`);
  const action = changed.length && decision !== "reopen" ? takingBack(changed) : undefined;
  toast(lines.join("\n"), { error: refused.length > 0, action });
  for (const record of changed) list.noteStatus(record.suggestion_id, record.status);
  return action;
}

async function publishSelection(items, subject) {
  const body = await askWhereTo(subject, items.map(({ id }) => id), ["commit", "branch", "pull-request"]);
  if (!body) return;
  toast(`Committing ${subject}…`, { sticky: true });
  const records = await post("/api/publish", body);
  const short = records.find((record) => record.status !== "completed");
  const { url, branch } = records[0].execution.published ?? {};
  if (short) toast(`Stopped at “${short.title}”: ${short.execution?.error ?? short.status}`, { error: true });
  else toast(url ? `Opened ${url}` : `Committed ${subject} on ${branch}.`);
  if (!short) selection.clear();
  for (const record of records) list.noteStatus(record.suggestion_id, record.status);
  cursor.offerUndo(null);
  if (body.ids.includes(cursor.opened())) await card.show(cursor.opened());
  await list.refresh();
}

export async function decideSelection(decision) {
  const items = selection.selected();
  if (busy || !items.length) return;
  const subject = plural(items.length, "item");
  if (decision === "publish") return publishSelection(items, subject);
  let reason = items.map(({ id }) => unusedReasons.get(id)).find(Boolean);
  const asks = {
    reject: () => askReason(subject, (notes) => send(decision, items, { notes: (reason = notes) }), reason),
    defer: () => askUntil(subject, (until) => send(decision, items, { until }), items),
  };
  busy = true;
  const result = await (asks[decision]?.() ?? send(decision, items)).finally(() => (busy = false));
  if (!result) return;
  for (const { id } of items) unusedReasons.delete(id);
  for (const { suggestion_id: id } of result.refused) unusedReasons.set(id, reason);
  cursor.offerUndo(report(decision, result, items)?.run);
  selection.clear();
  const decidedOpen = result.changed.some((record) => record.suggestion_id === cursor.opened());
  await (decidedOpen ? cursor.advance() : list.refresh({ replace: true }));
}
