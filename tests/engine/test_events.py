from collections import Counter
from itertools import groupby

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import adlbench
from adlbench.events import PREDICTED_EVENTS, TRUE_EVENTS, event_counts, event_scores, find_episodes
from adlbench.protocols import prepare
from adlbench.run import count_by_day
from tests.engine.test_ucami_protocol import UCAMI, home

SLICES = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=25)


def events(labels, wanted):
    runs = groupby(range(len(labels)), labels.__getitem__)
    return [set(run) for label, run in runs if label == wanted]


def obvious(sequences, wanted):
    found = Counter()
    for sequence in sequences:
        true, predicted = (events(labels, wanted) for labels in zip(*sequence, strict=True))
        found.update(true_events=len(true), predicted_events=len(predicted))
        for ours, theirs, (alone, several, shared, both, neither) in (
            (true, predicted, ("deleted", "fragmented", "merged", "fragmented_and_merged", "correct")),
            (predicted, true, ("inserted", "merging", "fragmenting", "fragmenting_and_merging", "paired")),
        ):
            for event in ours:
                met = [other for other in theirs if other & event]
                shares = any(other & rival for other in met for rival in ours if rival != event)
                kinds = (both, several) if len(met) > 1 else (shared, neither if met else alone)
                found[kinds[not shares]] += 1
    assert found.pop("paired", 0) == found["correct"]
    return +found


def counted(sequences, wanted):
    true, predicted = np.concatenate(sequences).T
    sequence = np.repeat(np.arange(len(sequences)), list(map(len, sequences)))
    # Slices are runs in which nothing changes, but not the longest such: join them first.
    opens = np.append(True, np.diff([true, predicted, sequence]).any(axis=0))
    counts = event_counts(true[opens], predicted[opens], sequence[opens], 4)
    return +Counter({kind: int(each[wanted]) for kind, each in counts.items()})


@settings(max_examples=300)
@given(st.lists(SLICES, min_size=1, max_size=3))
def test_counts_agree_with_the_definitions(sequences):
    for wanted in range(4):
        assert counted(sequences, wanted) == obvious(sequences, wanted)


def test_each_kind_of_event():
    true = "1.1...111.1.1.111.111"
    said = "1...1.1.1.111.1.111.1"
    sequence = [(int(a == "1"), int(b == "1")) for a, b in zip(true, said, strict=True)]
    counts = counted([sequence], 1)
    assert [counts[kind] for kind in TRUE_EVENTS] == [1, 1, 1, 2, 2]
    assert [counts[kind] for kind in PREDICTED_EVENTS] == [1, 4, 1, 1]


def test_a_class_that_is_never_predicted_is_deleted_in_each_sequence():
    sequences = [[(1, 2), (1, 2)], [(1, 2)]]
    assert counted(sequences, 1) == {"true_events": 2, "deleted": 2}
    assert counted(sequences, 2) == {"predicted_events": 2, "inserted": 2}


def test_the_library_scores_a_results_events():
    protocol = {"split": "forward", "folds": 2}
    result = adlbench.evaluate(adlbench.simulate(days=5), "nb", "raw", protocol=protocol)
    task = result.task
    predicted = np.zeros_like(task.truth)
    for fold in result.folds:
        predicted[np.searchsorted(task.timeline.starts, fold.times)] = fold.predicted
    spans = [span.slices for span in task.spans if span.day in task.scored_days]
    sequences = [list(zip(task.truth[span], predicted[span], strict=True)) for span in spans]
    for wanted, row in enumerate(event_scores(result).to_dicts()):
        assert row.pop("activity") == task.classes[wanted]
        assert +Counter(row) == obvious(sequences, wanted)


@given(st.lists(st.integers(0, 2), min_size=8, max_size=8))
def test_episodes_add_up_to_the_confusion_counts_where_slots_have_two_labels(labels):
    task, predicted = prepare(home(), UCAMI), np.array(labels, np.int16)
    episodes = find_episodes(task, [0, 1], predicted)
    counts = np.zeros((3, 3), int)
    np.add.at(counts, (episodes.true, episodes.predicted), episodes.slices)
    assert (counts == sum(count_by_day(task, [0, 1], np.split(predicted, 2)).values())).all()
