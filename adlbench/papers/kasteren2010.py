"""The 2010 comparison of HMMs and CRFs. Its tables are not available to us, so its claims are tested."""

from itertools import product
from statistics import mean

from adlbench.evaluation import Result, evaluate
from adlbench.papers.kasteren_homes import HOUSES, SUBJECTS
from adlbench.papers.paper import Cell, Paper, Progress, Report, Table, Verdict
from adlbench.protocols.kasteren2011 import published_ignore
from adlbench.recording import IDLE, Recording
from adlbench.registry import CLASSIC

CITATION = (
    "van Kasteren, Englebienne and Kröse, An activity monitoring system for elderly care using generative "
    "and discriminative models, 2010, section 4.4."
)
HOMES = {"A": HOUSES["A"], "C": HOUSES["C"], **SUBJECTS}
KASTEREN, MIT = ("A", "C"), tuple(SUBJECTS)
MODELS = ("hmm", "crf")
MEASURES = SLICE, CLASS = "timeslice_accuracy", "class_accuracy"
BOTH = "changepoint+last"
KITCHEN = ("prepare Breakfast", "prepare Dinner", "get snack", "get drink")
LUNCH = "Preparing lunch"
BY_FAR = 0.05
NOTES = [
    "Percentages, pooled over the days, under the standard protocol, with every model's defaults. The "
    "paper's Table 3 is not available, so no published figures stand beside ours.",
    "TK26M is house A, and Tap30F and Tap80F are MIT subjects 1 and 2. House C stands in for TK57M, which is "
    "probably a part of it. A and C have the activities of the 2011 benchmark. The paper's 'other' is idle.",
    "A claim with 'mainly' holds if it is true in more than half of its cases; any other must be true in "
    f"all. 'By far' is taken as {100 * BY_FAR:g} points under the next worst, on average.",
]

Scores = dict[tuple[str, str, str, str], float]  # by home, model, representation and measure
Recalls = dict[tuple[str, str, str], dict[str, float]]  # by home, model and representation, then activity


def _tally(claim: str, cases: dict[str, bool], mainly: bool = False) -> Verdict:
    against = [name for name, true in cases.items() if not true]
    true = len(cases) - len(against)
    evidence = f"True in {true} of {len(cases)} cases"
    if against and len(against) <= 6:
        evidence += f"; not in {', '.join(against)}"
    return Verdict(claim, 2 * true > len(cases) if mainly else not against, evidence + ".")


def _case(*parts: str) -> str:
    return " ".join(parts).replace(SLICE, "time-slice").replace(CLASS, "class")


def score_verdicts(scores: Scores) -> list[Verdict]:
    def beats(winner: str, loser: str, measure: str) -> dict[str, bool]:
        return {
            _case(home, r): scores[home, winner, r, measure] > scores[home, loser, r, measure]
            for home, r in product(HOMES, CLASSIC)
        }

    def leads(representation: str, homes: tuple[str, ...]) -> dict[str, bool]:
        return {
            _case(home, model, measure): scores[home, model, representation, measure]
            > max(scores[home, model, r, measure] for r in CLASSIC if r != representation)
            for home, model, measure in product(homes, MODELS, MEASURES)
        }

    def average(home: str, model: str, measure: str) -> float:
        return mean(scores[home, model, r, measure] for r in CLASSIC)

    lags = {
        _case(home, model, measure): min(scores[home, model, r, measure] for r in CLASSIC if r != "raw")
        - scores[home, model, "raw", measure]
        for home, model, measure in product(HOMES, MODELS, MEASURES)
    }
    worst = _tally("raw gives by far the worst results.", {name: lag > 0 for name, lag in lags.items()})
    lag = mean(lags.values())
    higher = {
        _case(house, "over", subject, *how): average(house, *how) > average(subject, *how)
        for house, subject, how in product(KASTEREN, MIT, list(product(MODELS, MEASURES)))
    }
    return [
        _tally("CRFs mainly beat HMMs on time-slice accuracy.", beats("crf", "hmm", SLICE), mainly=True),
        _tally("HMMs mainly beat CRFs on class accuracy.", beats("hmm", "crf", CLASS), mainly=True),
        _tally(f"{BOTH} is best in houses A and C.", leads(BOTH, KASTEREN)),
        _tally("changepoint is mainly best for the MIT subjects.", leads("changepoint", MIT), mainly=True),
        Verdict(
            worst.claim,
            worst.holds and lag >= BY_FAR,
            f"{worst.evidence} On average the worst of the others leads it by {100 * lag:.1f} points.",
        ),
        _tally("Both models score higher in A and C than for MIT (means over representations).", higher),
    ]


def activity_verdicts(recalls: Recalls) -> list[Verdict]:
    hmm, crf = (recalls["A", model, BOTH] for model in MODELS)
    change, both = (recalls["MIT 2", "hmm", r] for r in ("changepoint", BOTH))
    top = max(change, key=change.__getitem__)
    return [
        Verdict(
            f"In house A on {BOTH}, the CRF does better on 'other'.",
            crf[IDLE] > hmm[IDLE],
            f"Recall {100 * crf[IDLE]:.1f} against {100 * hmm[IDLE]:.1f}.",
        ),
        _tally("There the HMM does better on the kitchen activities.", {a: hmm[a] > crf[a] for a in KITCHEN}),
        Verdict(
            "For MIT 2, the HMM on changepoint is most accurate on 'other'.",
            top == IDLE,
            f"Recall {100 * change[IDLE]:.1f}; the highest is {100 * change[top]:.1f} ({top}).",
        ),
        _tally(
            f"There {BOTH} beats changepoint on all activities but 'other' and lunch.",
            {a: (both[a] > change[a]) != (a in (IDLE, LUNCH)) for a in change},
        ),
    ]


def _majority_verdict(result: Result) -> Verdict:
    predicted = result.counts.sum(axis=(0, 1))
    share = predicted[result.task.classes.index(IDLE)] / predicted.sum()
    claim = "For MIT 2, the HMM on changepoint labels most slices 'other'."
    return Verdict(claim, bool(share > 0.5), f"It labels {100 * share:.1f}% so.")


def _recalls(result: Result) -> dict[str, float]:
    return dict(result.per_activity.select("activity", "recall").iter_rows())


def run(homes: dict[str, Recording], jobs: int, progress: Progress) -> Report:
    results: dict[tuple[str, str, str], Result] = {}
    keys = list(product(HOMES, MODELS, CLASSIC))
    for key in keys:
        progress(len(results), len(keys))
        home = homes[key[0]]
        results[key] = evaluate(home, *key[1:], protocol="standard", ignore=published_ignore(home), jobs=jobs)
    scores = {(*key, measure): results[key].metrics[measure] for key, measure in product(keys, MEASURES)}
    rows: list[list[Cell]] = [
        [home, r, *(scores[home, model, r, measure] for measure, model in product(MEASURES, MODELS))]
        for home, r in product(HOMES, CLASSIC)
    ]
    figures = [f"{measure} {model}" for measure, model in product(("Time-slice", "Class"), MODELS)]
    verdicts = [
        *score_verdicts(scores),
        *activity_verdicts({key: _recalls(result) for key, result in results.items()}),
        _majority_verdict(results["MIT 2", "hmm", "changepoint"]),
    ]
    return Report(CITATION, [Table("Accuracy", ["Home", "Representation"], figures, rows)], verdicts, NOTES)


PAPER = Paper(HOMES, run)
