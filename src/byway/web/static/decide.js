// What the buttons on a card do. Each decision carries the digest of the card that was shown.

import { PAST, takingBack } from "./bulk.js";
import * as card from "./card.js";
import * as cursor from "./cursor.js";
import { ask, askConfirmation, askReason, askUntil } from "./dialogs.js";
import { get, post } from "./http.js";
import * as list from "./list.js";
import { askChanges } from "./modify.js";
import { askWhereTo } from "./publish.js";
import { $, element, explain, showError, toast, withoutKeys } from "./ui.js";

const CONNECTION_LOST =
  "The connection to the server was lost. When it is back, this card says what became of the run.";

const path = (item, verb = "") => `/api/suggestions/${item.dataset.id}${verb && `/${verb}`}`;
const titleOf = (item) => $("h2", item).textContent;
const isOpen = (item) => cursor.opened() === item.dataset.id;
const send = (item, verb, body, onEvent) =>
  card.whileBusy(item, () => post(path(item, verb), { expect: item.dataset.digest, ...body }, onEvent));

/** For results worth reading: the card stays open. */
async function stay(item, record) {
  cursor.offerUndo(null);
  list.noteStatus(record.suggestion_id, record.status);
  if (isOpen(item)) await card.show(item.dataset.id);
  else toast(`${titleOf(item)}: ${record.status}`, { error: record.status === "failed" });
  await list.refresh();
}

async function moveOn(item, record, verb, { undoable = true } = {}) {
  const action = undoable ? takingBack([record]) : undefined;
  toast(`${record.metadata.muted ? "Muted" : verb}: ${titleOf(item)}`, { action });
  // Even so, `u` must not fall on the item that opens next.
  cursor.offerUndo(action?.run ?? (() => toast("That cannot be taken back.")));
  list.noteStatus(record.suggestion_id, record.status);
  await (isOpen(item) ? cursor.advance() : list.refresh());
}

/** Says who gets an accepted note, and offers a build in its place. */
async function handOver(item, record) {
  await moveOn(item, record, PAST.accept);
  const shown = $(".toast");
  if (!record.taken_by || !shown) return;
  const build = () =>
    post(path(item, "build"), { expect: record.digest })
      .then(() => (cursor.offerUndo(null), toast(`Building: ${titleOf(item)}`), list.refresh()))
      .catch(showError);
  $(".text", shown).append(element("small", {}, record.taken_by));
  shown.append(element("button", { onclick: () => (shown.remove(), build()) }, "Build it"));
}

async function run(item, verb, place = {}) {
  const shown = (place.there && $(".effect.there", item)) || $(".effect", item) || item;
  const confirm = Boolean($(".warning", shown));
  if (confirm && !(await askConfirmation(titleOf(item), shown))) return;
  if (!("runs" in item.dataset)) return handOver(item, await send(item, verb, { confirm }));
  let following; // the card reads the output from the store, as it would in any other tab
  const follow = () => (following ??= card.noticeChange().catch(() => {}));
  const record = await send(item, verb, { confirm, ...place }, follow).catch((error) => {
    throw error.code && error.code !== "unreachable" ? error : new Error(CONNECTION_LOST);
  });
  await stay(item, record);
}

/** Sends a dialog's decision. Once a refusal has told of a change, sending again overrules it. */
function sender(item, verb) {
  let expect = item.dataset.digest;
  return async (body) => {
    try {
      return await post(path(item, verb), { ...body, expect });
    } catch (error) {
      if (error.code === "content_changed" && isOpen(item)) {
        await card.show(item.dataset.id);
        expect = card.current().dataset.digest;
        error.remedy = "What you typed is kept. Send it again if it still holds.";
      }
      throw error;
    }
  };
}

const ACTIONS = {
  accept: (item) => run(item, "accept"),
  execute: (item) => run(item, "execute"),
  there: (item) =>
    run(item, ["pending", "deferred"].includes(item.dataset.status) ? "accept" : "execute", {
      there: true,
      expect: $("[data-do=there]", item).dataset.digest,
    }),
  undo: async (item) => stay(item, await send(item, "undo")),
  reopen: async (item) => stay(item, await send(item, "reopen")),
  done: async (item) => moveOn(item, await send(item, "done"), "Done", { undoable: false }),
  build: async (item) => stay(item, await send(item, "build")),
  land: async (item) => stay(item, await send(item, "build", { land: true })),
  stop: (item) => post(path(item, "stop")),
  reload: (item) => card.show(item.dataset.id),
  close: () => cursor.close(),

  async reject(item) {
    const submit = sender(item, "reject");
    const record = await askReason(titleOf(item), (reason) => submit({ reason }));
    if (record) await moveOn(item, record, PAST.reject);
  },

  async publish(item) {
    const { ids, choices, ...lastTry } = $("[data-do=publish]", item).dataset;
    const body = await askWhereTo(titleOf(item), ids.split(" "), choices.split(" "), lastTry);
    if (!body) return;
    let following;
    const follow = () => (following ??= card.noticeChange().catch(() => {}));
    const records = await card.whileBusy(item, () => post("/api/publish", body, follow));
    await stay(item, records.find((record) => record.suggestion_id === item.dataset.id));
  },

  async revise(item) {
    const record = await ask("revise", titleOf(item), sender(item, "revise"));
    if (record) await stay(item, record);
  },

  async defer(item) {
    const submit = sender(item, "defer");
    const shown = [{ ...item.dataset, title: titleOf(item) }];
    const record = await askUntil(titleOf(item), (until) => submit({ until }), shown);
    if (record) await moveOn(item, record, PAST.defer);
  },

  async modify(item) {
    const load = () => get(path(item));
    const repeats = item.dataset.repeats.split(" ");
    const record = await askChanges(await withoutKeys(load()), repeats, sender(item, "modify"), load);
    if (record) await stay(item, record);
  },

  async answer(item, answer) {
    const record = await send(item, "answer", { answer });
    card.forgetDraft(item.dataset.id);
    await moveOn(item, record, "Answered", { undoable: item.dataset.status !== "completed" });
  },
};

export async function decide(name, argument) {
  const item = card.current();
  if (item.ariaBusy && !["close", "stop"].includes(name)) return;
  try {
    await ACTIONS[name](item, argument);
  } catch (error) {
    // The server knows something that the card does not, so show the card afresh.
    const outdated = ["content_changed", "refused", "needs_confirmation"].includes(error.code);
    if (outdated && isOpen(item) && !item.ariaBusy) await card.show(item.dataset.id).catch(() => {});
    if (error.code === "content_changed") error.remedy = "This is how it stands now.";
    if (!isOpen(item) || !card.current()) return showError(error);
    const homeless = name === "answer" && !card.draft() ? `\nYour answer was: ${argument}` : "";
    card.showRefusal(explain(error) + homeless);
  }
}
