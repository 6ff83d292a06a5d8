// Follows one page's edges: the page pointed at, or else the one chosen.

import { $, $$, plural } from "./ui.js";

const picture = $(".canvas svg");
const nodes = $$(".node");
const wires = $$(".wire");
const [name, summary, link] = [".chosen b", ".chosen span", ".chosen a"].map((part) => $(part));
const invitation = summary.textContent;
let chosen = null;

function follow(node) {
  const id = node?.dataset.id;
  const incoming = wires.filter((wire) => wire.dataset.target === id);
  const outgoing = wires.filter((wire) => wire.dataset.source === id);
  const ends = [...incoming, ...outgoing].flatMap(({ dataset }) => [dataset.source, dataset.target]);
  picture.classList.toggle("following", Boolean(node));
  for (const wire of wires) {
    wire.classList.toggle("in", wire.dataset.target === id);
    wire.classList.toggle("out", wire.dataset.source === id);
  }
  for (const each of nodes) each.classList.toggle("near", each === node || ends.includes(each.dataset.id));
  return { incoming, outgoing };
}

function choose(node) {
  chosen = node === chosen ? null : node;
  for (const each of nodes) each.ariaPressed = String(each === chosen);
  const { incoming, outgoing } = follow(chosen);
  name.textContent = chosen ? $("title", chosen).textContent : "";
  summary.textContent = chosen
    ? `Reached from ${plural(incoming.length, "page")}; leads to ${outgoing.length}.`
    : invitation;
  link.hidden = !chosen;
  if (!chosen) return;
  // A missing file's finding is on the page that points at it.
  const file = chosen.matches(".missing") ? incoming[0].dataset.source : chosen.dataset.id;
  const address = new URL(link.href);
  address.searchParams.set("file", file);
  link.href = address;
}

for (const node of nodes) {
  node.onpointerenter = node.onfocus = () => void follow(node);
  node.onpointerleave = node.onblur = () => void follow(chosen);
  node.onclick = () => choose(node);
  node.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(node);
  };
}

const wanted = new URLSearchParams(location.search).get("focus");
const focused = nodes.find((node) => node.dataset.id === wanted);
if (focused) {
  choose(focused);
  focused.scrollIntoView({ block: "nearest", inline: "center" });
} else if (wanted) {
  summary.textContent = `${wanted} is not a page of the scaffold.`;
}
