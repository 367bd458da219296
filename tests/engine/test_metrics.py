import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from adlbench.metrics import class_scores, confusion, score

CLASSES = 5
pairs = st.lists(st.tuples(st.integers(0, CLASSES - 2), st.integers(0, CLASSES - 1)), min_size=1, max_size=30)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(pairs, min_size=1, max_size=3))
def test_metrics_agree_with_scikit_learn(days):
    days = [np.array(day, np.int16).T for day in days]
    counts = np.stack([confusion(truth, predicted, CLASSES) for truth, predicted in days])
    truth, predicted = np.hstack(days)
    ours = score(counts)

    assert (counts.sum(axis=0) == reference.confusion_matrix(truth, predicted, labels=range(CLASSES))).all()
    assert ours["macro_f1"] == pytest.approx(
        reference.f1_score(truth, predicted, labels=np.unique(truth), average="macro")
    )
    assert ours["timeslice_accuracy"] == pytest.approx(reference.accuracy_score(truth, predicted))
    assert ours["class_accuracy"] == pytest.approx(reference.balanced_accuracy_score(truth, predicted))
    per_class = reference.precision_recall_fscore_support(truth, predicted, labels=range(CLASSES))
    np.testing.assert_allclose(class_scores(counts.sum(axis=0))[3:], per_class[:3])

    precision = np.array([reference.precision_score(*day, average="macro") for day in days])
    recall = np.array([reference.balanced_accuracy_score(*day) for day in days])
    assert ours["per_day"] == pytest.approx(
        {
            "precision": precision.mean(),
            "recall": recall.mean(),
            "f_measure": np.mean(
                [2 * p * r / (p + r) if p else 0 for p, r in zip(precision, recall, strict=True)]
            ),
            "accuracy": np.mean([reference.accuracy_score(*day) for day in days]),
        }
    )
