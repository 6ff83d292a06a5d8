// Follows pages' edges: those of the page pointed at, or else of the ones chosen.

import { redraw } from "./http.js";
import { $, $$, plural, showError } from "./ui.js";

const INVITATION = "Choose a page to follow its edges. Dotted lines are mentions in passing.";
let chosen = [];

function follow(nodes) {
  const ids = nodes.map((node) => node.dataset.id);
  const wires = $$(".wire");
  const incoming = wires.filter((wire) => ids.includes(wire.dataset.target));
  const outgoing = wires.filter((wire) => ids.includes(wire.dataset.source));
  const ends = [...incoming, ...outgoing].flatMap(({ dataset }) => [dataset.source, dataset.target]);
  const near = new Set([...ids, ...ends]);
  $(".canvas svg").classList.toggle("following", nodes.length > 0);
  for (const wire of wires) {
    wire.classList.toggle("in", ids.includes(wire.dataset.target));
    wire.classList.toggle("out", ids.includes(wire.dataset.source));
  }
  for (const node of $$(".node")) node.classList.toggle("near", near.has(node.dataset.id));
  return { incoming, outgoing };
}

function choose(nodes) {
  const [name, summary, link] = [".chosen b", ".chosen span", ".chosen a"].map((part) => $(part));
  chosen = nodes;
  for (const node of $$(".node")) node.ariaPressed = String(nodes.includes(node));
  const { incoming, outgoing } = follow(nodes);
  const names = nodes.map((node) => $("title", node).textContent);
  link.hidden = nodes.length !== 1;
  if (link.hidden) {
    name.textContent = nodes.length ? plural(nodes.length, "page") : "";
    summary.textContent = names.join(", ") || INVITATION;
    return;
  }
  name.textContent = names[0];
  summary.textContent = `Reached from ${plural(incoming.length, "page")}; leads to ${outgoing.length}.`;
  // A missing file's finding is on the page that points at it.
  const file = nodes[0].matches(".missing") ? incoming[0].dataset.source : nodes[0].dataset.id;
  const address = new URL(link.href);
  address.searchParams.set("file", file);
  link.href = address;
}

function start() {
  if (!$(".canvas")) return;
  for (const node of $$(".node")) {
    const toggle = () => choose(chosen.length === 1 && chosen[0] === node ? [] : [node]);
    node.onpointerenter = node.onfocus = () => void follow([node]);
    node.onpointerleave = node.onblur = () => void follow(chosen);
    node.onclick = toggle;
    node.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      toggle();
    };
  }
  choose($$(".node[aria-pressed=true]"));
  chosen[0]?.scrollIntoView({ block: "nearest", inline: "center" });
}

document.addEventListener("byway:scanned", () => redraw().then(start).catch(showError));
start();
