// The bar at the top of every page: views, theme, shortcuts and "Scan now".

import { post } from "./http.js";
import { $, $$, element, onKeys, plural, showError, toast } from "./ui.js";

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  localStorage.setItem("byway-theme", root.dataset.theme);
}

async function scan() {
  const buttons = $$("[data-scan]");
  const bar = element("progress", { ariaLabel: "Scan" });
  const note = toast("Scanning…", { sticky: true });
  note.append(bar);
  buttons.forEach((button) => (button.disabled = true));
  try {
    const result = await post("/api/scan", {}, ({ progress }) => {
      Object.assign(bar, { max: progress.total || 1, value: progress.done });
      $(".text", note).textContent = `Scanning: ${progress.note || progress.detector}`;
    });
    const failed = Object.entries(result.failures).map(([name, why]) => `${name} failed: ${why}`);
    const counts = Object.entries(result.standing).map(
      ([place, count]) => `${plural(count, "finding")} ${place}`,
    );
    const found = counts.join(", ") || (failed.length ? "incomplete" : "nothing to fix");
    toast([`Scan finished: ${found}.`, ...failed].join("\n"), { error: failed.length > 0 });
    document.dispatchEvent(new Event("byway:scanned"));
  } catch (error) {
    showError(error);
  } finally {
    buttons.forEach((button) => (button.disabled = false));
  }
}

document.addEventListener("click", ({ target }) => target.closest("[data-scan]") && scan());
document.addEventListener("byway:signed-out", () => {
  $("#sign-in").search = new URLSearchParams({ next: location.pathname + location.search });
  $("#sign-in").hidden = false;
});
// Another tab has signed in, perhaps as someone else.
addEventListener("storage", ({ key, newValue }) => {
  if (key === "byway-session-key" && newValue) location.reload();
});
$("#sign-out")?.addEventListener("submit", () => {
  localStorage.removeItem("byway-session-key");
  sessionStorage.clear();
});
$("#theme").onclick = switchTheme;
$("#show-keys").onclick = () => $("#keys").showModal();
$("#use-keys").checked = localStorage.getItem("byway-keys") !== "off";
$("#use-keys").onchange = ({ target }) =>
  localStorage.setItem("byway-keys", target.checked ? "on" : "off");
$("#project")?.addEventListener("change", ({ target }) => {
  const view = $("[data-go][aria-current]")?.pathname ?? "/";
  location.assign(target.value ? `${view}?${new URLSearchParams({ project: target.value })}` : view);
});
onKeys({ "?": () => $("#keys").showModal() });
for (const link of $$("[data-go]")) onKeys({ [`g ${link.dataset.go}`]: () => link.click() });
