// Keeps the timeline in step with the page, says when the site is out of reach, and makes double taps one.
import { load } from "./timeline/timeline.js";

const DOUBLE_TAP = 1000; // ms
const [home, outOfTouch, lostTap] = ["live-home", "out-of-touch", "lost-tap"].map((id) => document.getElementById(id));
const timeline = document.querySelector(".timeline");
const tapped = new WeakMap();
let drawn = home.dataset.stamp;
htmx.config.timeout = 30_000;

document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
  if (!successful && xhr.status === 0) return; // a tap aborted it, or one of the events below tells
  answered(elt, successful);
});
for (const name of ["htmx:sendError", "htmx:timeout"]) document.addEventListener(name, ({ detail }) => answered(detail.elt, false));

function answered(sender, well) {
  outOfTouch.hidden = well;
  home.classList.toggle("stale", !well);
  if (sender.id !== "poll") lostTap.hidden = well;
  // While the reader zooms, the timeline is fetching for itself.
  if (well && drawn !== home.dataset.stamp && timeline.ariaBusy !== "true") {
    drawn = home.dataset.stamp;
    load();
  }
}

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
