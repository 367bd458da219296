// How each kind of lane is drawn and read out. A lane becomes marks, each from one time to another.
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const scaled = (marks) => {
  const low = Math.min(...marks.map((mark) => mark.low));
  const range = Math.max(...marks.map((mark) => mark.high)) - low;
  const place = (value) => (range ? (value - low) / range : 0.5);
  return marks.map((mark) => ({ ...mark, bottom: place(mark.low), top: place(mark.high) }));
};

const KINDS = {
  spans: {
    height: 30,
    marks: (lane, { classes }) =>
      lane.label.map((label, i) => ({
        start: lane.start[i],
        end: lane.end[i],
        colour: classes[label].colour,
        text: `${lane.exact ? "" : "mostly "}${classes[label].name}`,
      })),
  },
  on: { height: 18, marks: (lane) => lane.start.map((start, i) => ({ start, end: lane.end[i], text: "on" })) },
  on_bins: {
    height: 18,
    marks: (lane, { bin }) => {
      const most = Math.log1p(Math.max(...lane.count));
      return lane.count.flatMap((firings, i) => {
        const strength = Math.max(lane.percent[i] / 100, Math.log1p(firings) / most);
        const text = `turned on ${count(firings, "time")}, on for ${lane.percent[i] > 1 ? "" : "up to "}${Math.max(lane.percent[i], 1)}%`;
        return strength ? [{ ...bin(i), opacity: 0.25 + 0.75 * strength, text }] : [];
      });
    },
  },
  values: {
    height: 34,
    marks: (lane, { length }) =>
      scaled(
        lane.value.flatMap((value, i) => {
          const start = lane.time[i];
          const end = Math.min(lane.time[i + 1] ?? length, start + (lane.lasts ?? Infinity));
          return end < 0 ? [] : { start, end, low: value, high: value, text: `${value}`, dot: true };
        }),
      ),
  },
  value_bins: {
    height: 34,
    marks: (lane, { bin }) =>
      scaled(lane.bin.map((at, i) => ({ ...bin(at), low: lane.low[i], high: lane.high[i], text: `between ${lane.low[i]} and ${lane.high[i]}` }))),
  },
};

// Each lane with its place on the canvas, and its marks in absolute time.
export function layOut(data, top) {
  const length = data.end - data.start;
  const edge = (i) => Math.floor((i * length) / data.bins);
  const context = { classes: data.classes, length, bin: (i) => ({ start: edge(i), end: edge(i + 1) }) };
  return data.lanes.map((lane) => {
    const { height, marks } = KINDS[lane.kind];
    const moved = marks(lane, context).map((mark) => ({ ...mark, start: data.start + mark.start, end: data.start + mark.end }));
    return { name: lane.name, strong: lane.kind === "spans", top: (top += height) - height, height, marks: moved };
  });
}

export function drawLane(pen, lane, x, ink) {
  const room = lane.height - 6;
  for (const { start, end, colour = ink, opacity = 1, bottom = 0, top = 1, dot } of lane.marks) {
    const [left, y] = [x(start), lane.top + 3 + room * (1 - top)];
    Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
    pen.fillRect(left, y, Math.max(x(end) - left, 1), Math.max(room * (top - bottom), 1));
    if (dot) pen.fillRect(left - 1, y - 1, 3, 3);
  }
  pen.globalAlpha = 1;
}

// The mark at a time, or else the nearest within reach.
export function markNear(lane, time, reach) {
  const distance = (mark) => Math.max(mark.start - time, time - mark.end, 0);
  const nearest = lane.marks.reduce((best, mark) => (distance(mark) <= distance(best) ? mark : best), lane.marks[0]);
  return nearest && distance(nearest) <= reach ? nearest : undefined;
}
