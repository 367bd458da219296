"""A simulated home: one resident's routine, seen through unreliable sensors. Nobody lives here."""

from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.clock import DAY, HOUR, MINUTE, SECOND
from adlbench.errors import InputError
from adlbench.recording import Activity, Origin, Recording, Sensor

FIRST_DAY = int(np.datetime64("2024-04-01", "ms").astype(np.int64))


class Habit(NamedTuple):
    name: str
    hours: tuple[float, ...]  # when it tends to begin
    minutes: float  # how long it tends to last
    chance: float = 0.9
    holds: tuple[int, ...] = ()  # sensors that are on throughout
    passes: tuple[int, ...] = ()  # sensors that fire as it begins and ends
    uses: tuple[int, ...] = ()  # sensors that fire now and then
    interrupts: bool = False  # happens inside other activities, which then resume


SENSORS = (
    "Bed pressure",
    "Toilet flush",
    "Front door",
    "Fridge",
    "Bathroom door",
    "Stove",
    "Shower motion",
    "Sofa pressure",
    "Cups cupboard",
    "Bedroom door",
    "Pans cupboard",
    "Microwave",
    "Kitchen motion",
    "Living room motion",
)
HABITS = (
    Habit("Sleep", (23,), 460, 1, holds=(0,), passes=(9,)),
    Habit("Use toilet", (3.5, 7.6, 13, 18, 22.5), 3, 0.8, passes=(4,), uses=(1,), interrupts=True),
    Habit("Leave house", (9.2,), 430, 0.8, passes=(2,)),
    Habit("Prepare breakfast", (8,), 12, uses=(3, 8, 11, 12)),
    Habit("Prepare dinner", (18.3,), 35, 0.8, uses=(3, 5, 10, 11, 12)),
    Habit("Take shower", (8.4,), 11, 0.8, passes=(4,), uses=(6,)),
    Habit("Watch TV", (20.2,), 100, holds=(7,), uses=(13,)),
    Habit("Get drink", (17.5, 21), 2, 0.7, uses=(3, 8, 12), interrupts=True),
)


def simulate(
    days: int = 21,
    sensors: int = 14,
    activities: int = 8,
    *,
    seed: int = 0,
    noise: float = 0.1,
    rate: float = 0.5,
) -> Recording:
    """A labelled home. The same arguments give the same recording.

    `noise` is the share of firings that are missed, and also scales stray firings and the error of the
    labels' times. `rate` is the firings per minute of an activity that uses sensors now and then.
    """
    if min(days, sensors, activities) < 1 or not 0 <= noise < 1 or rate < 0 or seed < 0:
        raise InputError(
            "a simulated home needs at least 1 day, sensor and activity, and noise from 0 to under 1"
        )
    rng = np.random.default_rng(seed)
    habits = _habits(rng, sensors, activities)
    episodes = _live(rng, habits, days)
    firings = np.concatenate(
        [_sense(rng, habits[int(habit)], start, end, rate) for start, end, habit in episodes]
    )
    firings = firings[rng.random(len(firings)) >= noise]
    # At least one stray firing each, so that every sensor reports.
    stray = np.repeat(np.arange(sensors), 1 + rng.poisson(noise * days, sensors))
    strays = _pulses(rng, stray, rng.integers(episodes[:, 0].min(), episodes[:, 1].max() + 1, len(stray)))
    sensor, on, off = np.concatenate([firings, strays]).T
    start, end = episodes[:, :2].T + rng.normal(0, noise * 3 * MINUTE, (2, len(episodes))).astype(np.int64)
    names = [*SENSORS, *(f"Sensor {n + 1}" for n in range(len(SENSORS), sensors))]
    return Recording.build(
        pl.DataFrame({"sensor": sensor % sensors + 1, "time": _clock(on), "end": _clock(off)}).with_columns(
            pl.col("sensor").cast(pl.String), value=1.0
        ),
        pl.DataFrame(
            {
                "start": _clock(start),
                "end": _clock(np.maximum(end, start + 20 * SECOND)),
                "activity": pl.Series(episodes[:, 2] + 1).cast(pl.String),
            }
        ),
        Origin("simulated", "Simulated home", simulated=True),
        sensors=(Sensor(str(n + 1), name) for n, name in enumerate(names)),
        activities=(Activity(str(n + 1), habit.name) for n, habit in enumerate(habits)),
    )


def _clock(times: np.ndarray) -> np.ndarray:
    return FIRST_DAY + times // SECOND * SECOND


def _habits(rng: np.random.Generator, sensors: int, activities: int) -> list[Habit]:
    """The usual habits, then made-up chores. Sensors beyond the usual ones are dealt out among them."""
    habits = list(HABITS[:activities])
    for n in range(len(habits), activities):
        uses = tuple(rng.integers(0, sensors, 3).tolist())
        minutes = rng.uniform(3, 20) * min(1, 24 / activities)
        habits.append(Habit(f"Chore {n + 1}", (rng.uniform(7.5, 22),), minutes, 0.5, uses=uses))
    busy = [n for n, habit in enumerate(habits) if habit.uses] or [0]
    for sensor in range(len(SENSORS), sensors):
        n = busy[sensor % len(busy)]
        habits[n] = habits[n]._replace(uses=(*habits[n].uses, sensor))
    return habits


def _live(rng: np.random.Generator, habits: list[Habit], days: int) -> np.ndarray:
    """Rows of start, end and habit, from the first morning to 03:00 after the last day."""
    plans = sorted(
        (
            int(day * DAY + rng.normal(hour, 0.3) * HOUR),
            int(habit.minutes * MINUTE * rng.lognormal(0, 0.15)),
            n,
        )
        for day in range(days)
        for n, habit in enumerate(habits)
        for hour in habit.hours
        if day == 0 or rng.random() < habit.chance  # the first day has everything
    )
    episodes, free, away = [], 0, []
    for planned, length, n in plans:
        if not habits[n].interrupts:
            start = max(planned, free + int(rng.uniform(1, 6) * MINUTE))
            # What runs late is cut short, so that a crowded day does not push back the next.
            length = max(min(length, planned + 3 * length // 2 - start), length // 4)
            episodes.append((start, free := start + length, n))
            if habits[n].passes and not (habits[n].holds or habits[n].uses):
                away.append((start, free))
    leaves, returns = np.array([*away, (2**62, 2**62)]).T
    for planned, length, n in plans:
        if habits[n].interrupts and leaves[np.searchsorted(returns, planned)] > planned + length:
            episodes.append((planned, planned + length, n))
    rows = np.array(episodes)
    opening, closing = 3 * HOUR + 10 * MINUTE, days * DAY + 3 * HOUR - 10 * MINUTE
    rows[:, :2] = rows[:, :2].clip(opening, closing)
    return rows[rows[:, 0] < rows[:, 1]]


def _sense(rng: np.random.Generator, habit: Habit, start: int, end: int, rate: float) -> np.ndarray:
    """Rows of sensor, on and off for one episode."""
    count = (1 + rng.poisson(rate * (end - start) / MINUTE)) * bool(habit.uses)
    used = rng.choice(habit.uses or (0,), count)
    sensor = np.concatenate([used, habit.passes, habit.passes]).astype(np.int64)
    on = np.concatenate([rng.integers(start, end, count), np.repeat([start, end], len(habit.passes))])
    held = np.array([(index, start, end) for index in habit.holds], np.int64).reshape(-1, 3)
    return np.concatenate([_pulses(rng, sensor, on), held])


def _pulses(rng: np.random.Generator, sensor: np.ndarray, on: np.ndarray) -> np.ndarray:
    return np.column_stack([sensor, on, on + rng.integers(SECOND, 12 * SECOND, len(on))])
