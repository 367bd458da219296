// The home's clock. Times are milliseconds: UTC where the home has a zone, and otherwise its wall clock.
const [SECOND, MINUTE, HOUR, DAY] = [1e3, 6e4, 36e5, 864e5];
const MONTH = 30.44 * DAY;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const times = (unit, counts) => counts.map((count) => count * unit);
const STEPS = [
  ...[10, 20, 50, 100, 200, 500],
  ...times(SECOND, [1, 2, 5, 15, 30]),
  ...times(MINUTE, [1, 2, 5, 15, 30]),
  ...times(HOUR, [1, 3, 6, 12]),
  ...times(DAY, [1, 2, 4, 7, 14]),
  ...times(MONTH, [1, 3, 6, 12, 24, 60, 120, 240]),
];

export function clockOf(zone) {
  const offsets = new Intl.DateTimeFormat("en", { timeZone: zone ?? "UTC", timeZoneName: "longOffset" });
  const suffix = (time) => offsets.format(time).split("GMT")[1] || "+00:00";
  const offset = (time) => -Date.parse(`1970-01-01T00:00${suffix(time).slice(0, 6)}`);
  const wall = (time) => new Date(time + offset(time));
  const fromWall = (shown) => shown - offset(shown - offset(shown));
  const day = (shown) => `${shown.getUTCDate()} ${MONTHS[shown.getUTCMonth()]}`;
  const hour = (shown, grain) => shown.toISOString().slice(11, grain < SECOND ? 23 : grain < MINUTE ? 19 : 16);
  const iso = (time) => wall(time).toISOString().replace(/(\.000)?Z/, zone ? suffix(time).slice(0, 6) : "");

  // From one time to another, as finely as `grain` asks, and with the date said once.
  const stretch = (start, end, grain) => {
    const [from, to] = [start, end].map(wall).map((at) => [`${day(at)} ${at.getUTCFullYear()}, `, hour(at, grain)]);
    return from.join("") + (end > start ? ` to ${from[0] === to[0] ? "" : to[0]}${to[1]}` : "");
  };

  const ticks = (start, end, most) => {
    const step = STEPS.find((each) => (end - start) / each <= most) ?? STEPS.at(-1);
    const [first, months, found] = [wall(start), Math.round(step / MONTH), []];
    const month = Math.floor((first.getUTCFullYear() * 12 + first.getUTCMonth()) / months) * months;
    for (let n = 0; n <= most + 2; n++) {
      const round = (Math.floor(first / step) + n) * step;
      // Short steps follow elapsed time, so an hour that the clocks repeat is there twice.
      const time = step <= HOUR ? round - offset(start) : fromWall(step < MONTH ? round : Date.UTC(2000, month + n * months - 24000));
      const shown = wall(time);
      const dated = step < MONTH ? day(shown) : `${months < 12 ? MONTHS[shown.getUTCMonth()] : ""} ${shown.getUTCFullYear()}`;
      if (time >= start && time <= end) found.push([time, step < DAY && shown % DAY ? hour(shown, step) : dated]);
    }
    return found;
  };

  return { iso, stretch, ticks };
}
