// Keeps the timeline in step with the page, says when the site is out of reach, and makes double taps one.
import { load } from "./timeline/timeline.js";

const DOUBLE_TAP = 1000; // ms
const [home, outOfTouch, lostTap] = ["live-home", "out-of-touch", "lost-tap"].map((id) => document.getElementById(id));
const timeline = document.querySelector(".timeline");
const tapped = new WeakMap();
let drawn = home.dataset.stamp;
htmx.config.timeout = 30_000;

// A poll that overlaps a tap may have the buttons as they were, so its answer is dropped.
let tapping = false;
let overlapped = false;
document.addEventListener("htmx:beforeSend", ({ target }) => {
  tapping ||= target.id !== "poll";
  overlapped = tapping;
});
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target === home && overlapped) detail.shouldSwap = false;
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  const well = Boolean(detail.successful);
  outOfTouch.hidden = well;
  home.classList.toggle("stale", !well);
  if (target.id !== "poll") [tapping, lostTap.hidden] = [false, well];
  // While the reader zooms, the timeline is fetching for itself.
  if (well && drawn !== home.dataset.stamp && timeline.ariaBusy !== "true") {
    drawn = home.dataset.stamp;
    load();
  }
});

// The first tap turns Start into Stop, which the second would press.
home.addEventListener(
  "submit",
  (event) => {
    if (!event.target.closest("#switches")) return;
    if (event.timeStamp - (tapped.get(event.target) ?? -Infinity) < DOUBLE_TAP) {
      event.preventDefault();
      event.stopPropagation();
    } else tapped.set(event.target, event.timeStamp);
  },
  { capture: true },
);
