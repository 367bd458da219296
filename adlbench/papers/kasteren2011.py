"""The 2011 benchmark: four models on three representations in three houses."""

from adlbench.evaluation import evaluate
from adlbench.papers.kasteren_homes import HOUSES
from adlbench.papers.paper import Cell, Paper, Progress, Report, Table, Verdict
from adlbench.recording import Recording

CITATION = (
    "van Kasteren, Englebienne and Kröse, Human Activity Recognition from Wireless Sensor Network Data: "
    "Benchmark and Software, 2011, Tables 8.4 to 8.6."
)
MEASURES = {"precision": "Precision", "recall": "Recall", "f_measure": "F", "accuracy": "Accuracy"}
F = list(MEASURES).index("f_measure")
Scores = dict[tuple[str, str, str], tuple[float, ...]]  # house, model, representation: MEASURES in percent

PUBLISHED: Scores = {
    ("A", "nb", "raw"): (48.3, 42.6, 45.1, 77.1),
    ("A", "nb", "changepoint"): (52.7, 43.2, 47.1, 55.9),
    ("A", "nb", "last"): (67.3, 64.8, 65.8, 95.3),
    ("A", "hmm", "raw"): (37.9, 45.5, 41.0, 59.1),
    ("A", "hmm", "changepoint"): (70.3, 74.3, 72.0, 92.3),
    ("A", "hmm", "last"): (54.6, 69.5, 60.8, 89.5),
    ("A", "hsmm", "raw"): (39.5, 48.5, 43.2, 59.5),
    ("A", "hsmm", "changepoint"): (70.5, 75.0, 72.4, 91.8),
    ("A", "hsmm", "last"): (60.2, 73.8, 66.0, 91.0),
    ("A", "crf", "raw"): (59.2, 56.1, 57.2, 89.8),
    ("A", "crf", "changepoint"): (73.5, 68.0, 70.4, 91.4),
    ("A", "crf", "last"): (66.2, 65.8, 65.9, 96.4),
    ("B", "nb", "raw"): (33.6, 32.5, 32.4, 80.4),
    ("B", "nb", "changepoint"): (40.9, 38.9, 39.5, 67.8),
    ("B", "nb", "last"): (43.7, 44.6, 43.3, 86.2),
    ("B", "hmm", "raw"): (38.8, 44.7, 40.7, 63.2),
    ("B", "hmm", "changepoint"): (48.2, 63.1, 53.6, 81.0),
    ("B", "hmm", "last"): (38.5, 46.6, 41.8, 48.4),
    ("B", "hsmm", "raw"): (37.4, 44.6, 39.9, 63.8),
    ("B", "hsmm", "changepoint"): (49.8, 65.2, 55.7, 82.3),
    ("B", "hsmm", "last"): (40.8, 53.3, 45.8, 67.1),
    ("B", "crf", "raw"): (35.7, 40.6, 37.5, 78.0),
    ("B", "crf", "changepoint"): (48.3, 51.5, 49.7, 92.9),
    ("B", "crf", "last"): (46.0, 47.8, 46.6, 89.2),
    ("C", "nb", "raw"): (19.6, 16.8, 17.8, 46.5),
    ("C", "nb", "changepoint"): (39.9, 30.8, 34.5, 57.6),
    ("C", "nb", "last"): (40.5, 46.4, 42.3, 87.0),
    ("C", "hmm", "raw"): (15.2, 17.2, 15.7, 26.5),
    ("C", "hmm", "changepoint"): (41.4, 50.0, 44.9, 77.2),
    ("C", "hmm", "last"): (40.7, 53.7, 45.9, 83.9),
    ("C", "hsmm", "raw"): (15.6, 20.4, 17.3, 31.2),
    ("C", "hsmm", "changepoint"): (43.8, 52.3, 47.4, 77.5),
    ("C", "hsmm", "last"): (42.5, 56.0, 47.9, 84.5),
    ("C", "crf", "raw"): (17.8, 21.8, 19.0, 46.3),
    ("C", "crf", "changepoint"): (36.7, 39.6, 38.0, 82.2),
    ("C", "crf", "last"): (37.7, 40.4, 38.9, 89.7),
}
AGREEMENT = {"A": 0.1, "B": 0.1, "C": 1.0}  # points; docs/protocols.md says why C differs
HSMM_SHORTFALL = 2.0
BOTH = "changepoint+last"  # the default of `crf`
NOTES = [
    "Percentages, averaged over days, under the kasteren2011 protocol, with every model's defaults.",
    "The authors' HSMM takes its longest duration from the test day's labels, and their CRF starts each fold "
    "from weights that saw the test day. Ours do neither, so those rows are not expected to agree.",
]


def _table(house: str, ours: Scores) -> Table:
    rows: list[list[Cell]] = [
        [*key[1:], *(value / 100 for pair in zip(ours[key], theirs, strict=True) for value in pair)]
        for key, theirs in PUBLISHED.items()
        if key[0] == house
    ]
    figures = [heading for name in MEASURES.values() for heading in (name, f"{name} (paper)")]
    short = [heading for name in MEASURES.values() for heading in (name[0], "Pub.")]
    return Table(f"House {house}", ["Model", "Representation"], figures, rows, short)


def _crf_verdict(scope: str, ours: Scores) -> Verdict:
    def best(house: str, scores: Scores) -> tuple[float, str]:
        return max((row[F], key[2]) for key, row in scores.items() if key[:2] == (house, "crf"))

    pairs = {house: (best(house, ours), best(house, PUBLISHED)) for house in HOUSES}
    return Verdict(
        f"crf's best F {scope} is at or above the published CRF's best.",
        all(our[0] >= their[0] for our, their in pairs.values()),
        "; ".join(
            "{} {:.1f} ({}) against {:.1f} ({})".format(house, *our, *their)
            for house, (our, their) in pairs.items()
        ),
    )


def verdicts(ours: Scores) -> list[Verdict]:
    gaps = {
        house: max(
            abs(one - other)
            for key, theirs in PUBLISHED.items()
            if key[0] == house and key[1] in ("nb", "hmm")
            for one, other in zip(ours[key], theirs, strict=True)
        )
        for house in HOUSES
    }
    hsmm = {house: [each[house, "hsmm", "changepoint"][F] for each in (ours, PUBLISHED)] for house in HOUSES}
    return [
        Verdict(
            "nb and hmm give the published figures, within 0.1 points in houses A and B and 1 point in C.",
            all(gap <= AGREEMENT[house] for house, gap in gaps.items()),
            "Largest differences: " + "; ".join(f"{house} {gap:.2f}" for house, gap in gaps.items()),
        ),
        Verdict(
            f"hsmm's F on changepoint is at most {HSMM_SHORTFALL:g} points under the published one.",
            all(our >= their - HSMM_SHORTFALL for our, their in hsmm.values()),
            "; ".join(f"{house} {our:.1f} against {their:.1f}" for house, (our, their) in hsmm.items()),
        ),
        _crf_verdict("over our four representations", ours),
        _crf_verdict("over the paper's three representations", {key: ours[key] for key in PUBLISHED}),
    ]


def run(homes: dict[str, Recording], jobs: int, progress: Progress) -> Report:
    ours: Scores = {}
    keys = [*PUBLISHED, *((house, "crf", BOTH) for house in HOUSES)]
    for key in keys:
        progress(len(ours), len(keys))
        result = evaluate(homes[key[0]], *key[1:], protocol="kasteren2011", jobs=jobs)
        ours[key] = tuple(100 * result.metrics["per_day"][name] for name in MEASURES)
    extra: list[list[Cell]] = [[h, *(value / 100 for value in ours[h, "crf", BOTH])] for h in HOUSES]
    unpublished = Table(
        f"crf on {BOTH}, which the paper does not have", ["House"], [*MEASURES.values()], extra
    )
    return Report(CITATION, [*(_table(house, ours) for house in HOUSES), unpublished], verdicts(ours), NOTES)


PAPER = Paper(HOUSES, run)
