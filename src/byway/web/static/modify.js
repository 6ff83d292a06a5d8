// The Modify dialog. Only what was edited is sent, since a text box would change the line endings of the rest.

import { ask } from "./dialogs.js";
import { $, $$, element } from "./ui.js";

const CAPTIONS = { command: "Command", content: "Content", patch: "Patch", question: "Question" };
const QUESTION_CAPTIONS = { options: "Options, one a line", assumption: "Assumption" };

/**
 * `repeats` names the fields that follow the question. If `submit` finds that the item has changed,
 * what was typed is laid over the record that `reload` gives.
 */
export function askChanges(record, repeats, submit, reload) {
  const form = $("#modify form");
  let fields = [];
  const edited = () => fields.filter(({ input, initial }) => input.value !== initial);

  function fill() {
    const typed = edited().map((field) => ({ ...field, text: field.input.value }));
    const values = { ...record, assign: record.metadata.assigned_to ?? "" };
    const fixed = ["title", "description", "priority", "type", "assign"].map((name) => {
      const input = Object.assign(form.elements[name], { value: values[name] });
      input.parentElement.hidden = repeats.includes(name);
      return { key: name, input, initial: input.value };
    });
    const boxes = changeBoxes(record.action);
    fields = [...fixed, ...boxes];
    $(".change", form).replaceChildren(...boxes.map(({ input }) => input.parentElement));
    $$(".theirs", form).forEach((note) => note.remove());
    for (const { key, text, initial } of typed) {
      const field = fields.find((each) => each.key === key);
      if (field) field.input.value = text;
      else $(".change", form).append(note(`This no longer has a place: ${text}`));
      if (field && field.initial !== initial) field.input.parentElement.after(note(`Saving replaces: ${field.initial}`));
    }
  }

  async function send() {
    const [changes, action] = [{}, structuredClone(record.action)];
    for (const { key, input, store } of edited()) {
      if (store) changes.action = { ...changes.action, ...store(action, input.value) };
      else changes[key] = input.value;
    }
    // Otherwise a new type would move the level that the dialog shows.
    if (changes.type) changes.priority = form.elements.priority.value;
    const { assign, ...rest } = changes;
    try {
      return await submit({ changes: rest, assign });
    } catch (error) {
      if (error.code === "content_changed") {
        record = await reload();
        fill();
      }
      throw error;
    }
  }

  return ask("modify", record.title, send, fill);
}

const note = (text) => element("p", { className: "theirs notice yellow text" }, text);
const withEndings = (old, text) => (old.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);

function changeBoxes(action) {
  const boxes = Object.keys(CAPTIONS)
    .filter((name) => name in action)
    .map((name) => box(name, CAPTIONS[name], action[name], (_, text) => ({ [name]: withEndings(action[name], text) })));
  if (action.type === "ask-question") {
    const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
    boxes.push(
      box("options", QUESTION_CAPTIONS.options, (action.options ?? []).join("\n"), (_, text) => ({ options: lines(text) })),
      box("assumption", QUESTION_CAPTIONS.assumption, action.assumption ?? "", (_, text) => ({ assumption: text.trim() || null })),
    );
  }
  for (const [place, edit] of (action.edits ?? []).entries()) {
    const path = edit.file_path ?? action.file_path;
    for (const [name, caption] of [["old", `In ${path}, replace`], ["new", "With"]]) {
      const store = ({ edits }, text) => {
        edits[place][name] = withEndings(edit[name], text);
        return { edits };
      };
      // An edit is known by what it replaces, since its place in the list can change.
      boxes.push(box(JSON.stringify([path, edit.old, name]), caption, edit[name], store));
    }
  }
  return boxes;
}

/** `store` takes a copy of the action and the text, and gives the action's changed fields. */
function box(key, caption, value, store) {
  const rows = Math.min(Math.max(value.split("\n").length, 2), 14);
  const input = element("textarea", { className: "code", spellcheck: false, rows, value });
  element("label", { className: "field" }, caption, input);
  return { key, input, store, initial: input.value };
}
