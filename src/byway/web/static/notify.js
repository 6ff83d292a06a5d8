// The browser's own notifications, while the inbox is open and the person looks elsewhere.

import { get } from "./http.js";
import { $, toast } from "./ui.js";

const KEY = "byway-notify";
const QUIET_MS = 2000;
const LONGEST_BURST_MS = 20_000;
const bell = $("#notify");
let told = null; // the feed's address from where the person has been told
let burst = null;

const isOn = () => window.Notification?.permission === "granted" && localStorage.getItem(KEY) === "on";

/** After each look at the feed, with its address before and after. */
export async function consider(before, after, feedAfter) {
  bell.ariaPressed = isOn();
  if (!isOn() || document.hasFocus()) {
    told = burst = null;
    return;
  }
  const now = Date.now();
  told ??= before;
  if (after !== before) burst = { began: burst?.began ?? now, latest: now };
  if (!burst) return;
  const goesOn = now - burst.latest < QUIET_MS && now - burst.began < LONGEST_BURST_MS;
  if (goesOn && !document.hidden) return; // a hidden tab looks seldom, which gathers a burst anyway
  const { notice, last, cursor } = await get(`${told}&notice=true`);
  [told, burst] = [feedAfter(last, cursor), null];
  if (!notice) return;
  // With one tag, several tabs of the inbox raise one notification.
  const shown = new Notification(notice.title, { body: notice.body, tag: `byway-${last}` });
  shown.onclick = () => {
    window.focus();
    shown.close();
  };
}

bell.hidden = !(window.isSecureContext && "Notification" in window);
bell.ariaPressed = isOn();
bell.onclick = async () => {
  const wanted = !isOn();
  if (wanted && (await Notification.requestPermission()) !== "granted") {
    toast("The browser blocks notifications here. Allow them in its site settings.", { error: true });
    return;
  }
  localStorage.setItem(KEY, wanted ? "on" : "off");
  bell.ariaPressed = wanted;
  toast(wanted ? "This browser will tell you when something needs you." : "Notifications are off.");
};
