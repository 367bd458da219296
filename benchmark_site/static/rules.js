// The rule editor. The timeline sends its form, and each answer also holds the errors and the day's accuracy.
import { load } from "./timeline/timeline.js";

const [form, area, lines, errors, verdict, accuracy, startOver] = ["editor", "rules", "lines", "errors", "verdict", "accuracy", "start-over"].map((id) => document.getElementById(id));
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const draft = `rules:${location.pathname}:${new URLSearchParams(location.search).get("entry") ?? ""}`;
const refused = "refused" in form.dataset; // the page came back from a launch, with the text that was sent
let faulty = new Set();
let timer;

function number() {
  const rows = area.value.split("\n").map((_, i) => element("div", { textContent: i + 1, className: faulty.has(i + 1) ? "faulty" : "" }));
  const all = new DocumentFragment();
  for (const row of rows) all.append(row);
  lines.replaceChildren(all);
  lines.scrollTop = area.scrollTop;
  startOver.hidden = refused || area.value === area.defaultValue;
}

function goTo(line) {
  const rows = area.value.split("\n");
  const start = rows.slice(0, line - 1).reduce((sum, row) => sum + row.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (rows[line - 1]?.length ?? 0));
  area.scrollTop = (lines.children[line - 1]?.offsetTop ?? 0) - area.clientHeight / 2;
}

function changed() {
  if (area.value === area.defaultValue && !refused) sessionStorage.removeItem(draft);
  else sessionStorage.setItem(draft, area.value);
  number();
  clearTimeout(timer);
  timer = setTimeout(load, 400);
}

document.addEventListener("timeline", ({ detail: answer }) => {
  const items = answer.errors.map(({ line, message }) => {
    const item = element("li");
    if (line) item.append(element("button", { type: "button", className: "link", textContent: `Line ${line}`, onclick: () => goTo(line) }), ": ");
    item.append(message);
    return item;
  });
  errors.replaceChildren(...items);
  faulty = new Set(answer.errors.map(({ line }) => line));
  area.ariaInvalid = items.length ? "true" : null;
  number();
  const share = items.length ? "" : `${(100 * answer.accuracy).toFixed(1)}%`;
  verdict.textContent = share && `No errors. Right in ${share} of the slices of ${answer.day}.`;
  if (share) accuracy.replaceChildren("Accuracy ", element("b", { textContent: share }), ` over ${answer.slices.toLocaleString("en")} slices`);
  else accuracy.textContent = "The rules’ labels appear once the errors are fixed.";
});

area.addEventListener("input", changed);
area.addEventListener("scroll", () => (lines.scrollTop = area.scrollTop));
startOver.addEventListener("click", () => {
  area.select();
  write(area.defaultValue);
});

// Unlike setRangeText, this can be undone.
function write(text) {
  area.focus();
  document.execCommand("insertText", false, text);
}
for (const button of document.querySelectorAll("[data-insert]")) button.addEventListener("click", () => write(button.dataset.insert));

document.getElementById("preview").addEventListener("input", ({ target }) => {
  const url = new URL(location);
  if (target.name === "day") for (const key of ["start", "end"]) url.searchParams.delete(key);
  url.searchParams.set(target.name, target.value);
  history.replaceState(history.state, "", url);
  load();
});
// Enter there would launch the rules.
document.getElementById("find")?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());

const kept = refused ? null : sessionStorage.getItem(draft);
if (kept !== null) {
  area.value = kept;
  load();
}
number();
