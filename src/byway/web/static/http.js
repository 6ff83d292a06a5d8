// Talks to the server. A refusal is thrown as an Error with the reply's `code` and `remedy`.

const NDJSON = "application/x-ndjson";

/** The page's project, or in a list of all projects, that of the row whose item the path names. */
function inProject(path) {
  const url = new URL(path, location.origin);
  const parts = url.pathname.split("/");
  const row = [...document.querySelectorAll(".row")].find(({ dataset }) => parts.includes(dataset.id));
  const project = document.body.dataset.project || row?.dataset.project;
  if (project) url.searchParams.set("project", project);
  return url.pathname + url.search;
}

function refusal({ code, message, remedy }) {
  return Object.assign(new Error(message), { code, remedy });
}

function unreachable() {
  return refusal({
    code: "unreachable",
    message: "The server does not answer.",
    remedy: "Check that byway serve is running.",
  });
}

async function send(path, options) {
  const response = await fetch(inProject(path), options).catch(() => {
    throw unreachable();
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => null);
  if (response.status === 401) document.dispatchEvent(new Event("byway:signed-out"));
  throw reply?.error ? refusal(reply.error) : unreachable();
}

export async function get(path) {
  return (await send(path)).json();
}

/** Markup that the server rendered, and so escaped. */
export async function fragment(path) {
  const template = document.createElement("template");
  template.innerHTML = await (await send(path)).text();
  return template.content;
}

/** Shows the page's content as it stands now. */
export async function redraw() {
  const fresh = await fragment(location.pathname + location.search);
  document.querySelector("#main").replaceChildren(...fresh.querySelector("#main").childNodes);
}

/** With `onEvent`, a long action reports its output or progress as it goes. */
export async function post(path, body = {}, onEvent = null) {
  const response = await send(path, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      Accept: onEvent ? NDJSON : "application/json",
      "Byway-Key": localStorage.getItem("byway-session-key") ?? "",
    },
    body: JSON.stringify(body),
  });
  if (!response.headers.get("Content-Type").startsWith(NDJSON)) return response.json();
  for await (const event of lines(response)) {
    if ("error" in event) throw refusal(event.error);
    if ("result" in event) return event.result;
    onEvent(event);
  }
  throw unreachable();
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const whole = (rest + part.value).split("\n");
    rest = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}
