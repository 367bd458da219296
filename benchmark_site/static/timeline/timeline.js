// The zoomable timeline. A move redraws what is at hand, then fetches the new window and puts it in the address.
import { clockOf } from "./clock.js";
import { drawLane, layOut, markNear } from "./lanes.js";

const AXIS = 22;
const SHORTEST = 100; // ms
const root = document.querySelector(".timeline");
const [canvas, problem, readout] = ["canvas", ".note", ".readout"].map((part) => root.querySelector(part));
const pen = canvas.getContext("2d");
let data, clock, lanes, start, end, gutter, width, selection, chosen, timer, request;

const x = (time) => Math.round(Math.max(-9, Math.min(width + 9, gutter + ((time - start) / (end - start)) * (width - gutter))));
const timeAt = (left) => start + (Math.max(0, Math.min(width, left) - gutter) / (width - gutter)) * (end - start);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Shortened in the middle, since names often differ only in their ends.
function fitted(text, room) {
  let short = text;
  for (let kept = text.length - 5; kept > 0 && pen.measureText(short).width > room; kept--) {
    short = `${text.slice(0, kept)}…${text.slice(-4)}`;
  }
  return short;
}

function draw() {
  if (!data) return;
  const style = getComputedStyle(root);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const fill = (name, opacity, ...box) => Object.assign(pen, { fillStyle: colour(name), globalAlpha: opacity }).fillRect(...box);
  const height = lanes.reduce((sum, lane) => sum + lane.height, AXIS);
  width = canvas.clientWidth;
  canvas.style.height = `${height}px`;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: `${width < 600 ? 10 : 12}px ${style.fontFamily}`, textBaseline: "middle" });
  gutter = Math.round(Math.min(0.3 * width, 12 + Math.max(0, ...lanes.map((lane) => pen.measureText(lane.name).width))));
  for (const lane of lanes) {
    if (lane === lanes[chosen]) fill("accent", 0.15, 0, lane.top, width, lane.height);
    fill("line", 1, 0, lane.top, width, 1);
    pen.fillStyle = colour(lane.strong ? "ink" : "muted");
    pen.fillText(fitted(lane.name, gutter - 8), 0, lane.top + lane.height / 2 + 1);
  }
  pen.beginPath();
  pen.rect(gutter, 0, width - gutter, height);
  pen.clip();
  data.periods.label.forEach((label, i) => {
    const [left, right] = [data.periods.start[i], data.periods.end[i]].map((offset) => x(data.start + offset));
    fill(label === 1 ? "accent" : "warn", label === 1 ? 0.09 : 0.2, left, AXIS, Math.max(right - left, 1), height);
  });
  for (const [time, text] of clock.ticks(start, end, Math.floor((width - gutter) / (end - start < 2e4 ? 90 : width < 600 ? 50 : 62)))) {
    fill("edge", 0.6, x(time), 6, 1, height);
    Object.assign(pen, { fillStyle: colour("muted"), globalAlpha: 1 });
    if (x(time) + 4 + pen.measureText(text).width < width) pen.fillText(text, x(time) + 4, AXIS / 2);
  }
  for (const lane of lanes) drawLane(pen, lane, x, colour("rule"));
  if (selection) fill("accent", 0.25, selection[0], 0, selection[1] - selection[0], height);
}

function describe() {
  const grain = (end - start) / 30;
  root.querySelector(".window").textContent = clock.stretch(start, end, grain);
  const seen = new Set(data.lanes.flatMap((lane) => lane.label ?? []));
  const items = data.classes.filter((_, label) => seen.has(label)).map(({ name, colour }) => {
    const item = element("li");
    item.append(element("i", { className: "swatch", style: `--colour: ${colour}` }), name);
    return item;
  });
  root.querySelector(".legend").replaceChildren(...items);
}

// With a form, the lanes depend on what it holds. Whoever owns it hears each answer.
export async function load(query = location.search) {
  request?.abort();
  const { signal } = (request = new AbortController());
  root.ariaBusy = true;
  try {
    const form = document.getElementById(root.dataset.form ?? "");
    const sent = form ? { method: "POST", body: new URLSearchParams(new FormData(form)) } : {};
    const response = await fetch(root.dataset.source + query, { signal, ...sent });
    const asked = new URL(query, location);
    if (response.status === 422 && query && ["start", "end"].some((key) => asked.searchParams.has(key))) {
      const { error } = await response.json();
      await load(withWindow(asked, new URLSearchParams()).search);
      throw new Error(error.message);
    }
    if (!response.ok) throw new Error(`the site answered ${response.status}.`);
    data = await response.json();
    ({ start, end } = data);
    [clock, lanes, problem.hidden] = [clockOf(data.zone), layOut(data, AXIS), true];
    draw();
    describe();
    document.dispatchEvent(new CustomEvent("timeline", { detail: data }));
  } catch (error) {
    if (error.name === "AbortError") return;
    Object.assign(problem, { hidden: false, textContent: `That window could not be shown: ${error.message}` });
  }
  root.ariaBusy = false;
}

function withWindow(address, times) {
  const url = new URL(address);
  for (const key of ["start", "end"]) times.get(key) ? url.searchParams.set(key, times.get(key)) : url.searchParams.delete(key);
  return url;
}

function show(from, length) {
  const [first, last] = data.extent;
  length = Math.round(Math.min(Math.max(length, SHORTEST), last - first));
  start = Math.round(Math.max(first, Math.min(from, last - length)));
  end = start + length;
  request.abort();
  root.ariaBusy = true;
  draw();
  clearTimeout(timer);
  timer = setTimeout(() => {
    const times = new URLSearchParams(length < last - first ? { start: clock.iso(start), end: clock.iso(end) } : {});
    history.replaceState(history.state, "", withWindow(location, times));
    for (const link of document.querySelectorAll(".segments a")) link.href = withWindow(link.href, times);
    load();
  }, 120);
}

const zoom = (factor, around = (start + end) / 2) => show(around - (around - start) * factor, (end - start) * factor);
const move = (share) => show(start + (end - start) * share, end - start);

function read(lane, time, reach) {
  const mark = lane && markNear(lane, time, reach);
  const when = mark && clock.stretch(mark.start, mark.end, mark.start % 1000 && end - start < 36e5 ? 1 : 1000);
  readout.textContent = mark ? `${lane.name}: ${mark.text} · ${when}` : (lane?.name ?? "");
}

function choose(step) {
  chosen = Math.max(0, Math.min(lanes.length - 1, (chosen ?? -1) + step));
  read(lanes[chosen], (start + end) / 2, (end - start) / 2);
  draw();
}

const KEYS = {
  "+": () => zoom(0.5),
  "=": () => zoom(0.5),
  "-": () => zoom(2),
  0: () => show(0, Infinity),
  ArrowLeft: () => move(-0.25),
  ArrowRight: () => move(0.25),
  ArrowUp: () => choose(-1),
  ArrowDown: () => choose(1),
};

const on = (name, handler) => canvas.addEventListener(name, (event) => data && handler(event), { passive: false });
on("keydown", (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
on("wheel", (event) => {
  const zooming = event.ctrlKey || event.metaKey;
  if (!zooming && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
  event.preventDefault();
  if (zooming) zoom(2 ** Math.max(-0.5, Math.min(0.5, event.deltaY / 50)), timeAt(event.offsetX));
  else move(event.deltaX / width);
});
on("pointerdown", ({ button, offsetX, pointerId }) => {
  if (button) return;
  selection = [offsetX, offsetX];
  canvas.setPointerCapture(pointerId);
});
for (const name of ["pointermove", "click"]) {
  on(name, ({ offsetX, offsetY }) => {
    read(lanes.findLast((lane) => lane.top <= offsetY), timeAt(offsetX), (4 * (end - start)) / width);
    if (!selection) return;
    selection[1] = offsetX;
    draw();
  });
}
for (const name of ["pointerup", "pointercancel"]) {
  on(name, () => {
    const [left, right] = (selection ?? [0, 0]).toSorted((a, b) => a - b);
    selection = undefined;
    if (name === "pointerup" && right - Math.max(left, gutter) > 5) show(timeAt(left), timeAt(right) - timeAt(left));
    else draw();
  });
}
on("dblclick", ({ offsetX }) => zoom(0.25, timeAt(offsetX)));
for (const button of root.querySelectorAll("[data-key]")) button.addEventListener("click", () => data && KEYS[button.dataset.key]());
for (const form of document.querySelectorAll("[data-keeps-window]")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [key, value] of new URLSearchParams(location.search)) if (key === "start" || key === "end") formData.set(key, value);
  });
}
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
load();
