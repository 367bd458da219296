"""Every route, on a challenge: hidden labels reach no participant, and nor does what implies them."""

import io
import re
from datetime import timedelta
from zipfile import ZipFile

import polars as pl
import pytest
from django.db import transaction
from django.utils import timezone

from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.runs import launch
from benchmark_site.challenges import terms
from tests.challenges import HIDDEN, SECRET, files, planted
from tests.jobs import drain
from tests.site.challenge_steps import host, set_terms, submit
from tests.site.routes import ROUTES, call, ids_around

# Beyond each route's own query: the other formats, and the hidden days and label by name.
PROBES = [
    {"format": "json"},
    {"format": "tex"},
    {"day": HIDDEN[0], "start": f"{HIDDEN[0]}T04:00", "end": f"{HIDDEN[0]}T23:00"},
]
# What differs between any two visits.
NOISE = re.compile(
    rb'(csrfmiddlewaretoken" value="|CSRFToken": ?"|nonce=")[^"]+|(?<![\w-])[\w-]{32,}(?![\w-])'
)


@pytest.fixture(autouse=True)
def _no_downloads(monkeypatch):
    monkeypatch.setattr("benchmark_site.catalogue.services.KEYS", {})


def opened(content):
    """With what zips and Parquet files hold spelt out."""
    if content.startswith(b"PK"):
        with ZipFile(io.BytesIO(content)) as archive:
            return b"".join(name.encode() + opened(archive.read(name)) for name in archive.namelist())
    if content.startswith(b"PAR1"):
        return pl.read_parquet(content).write_json().encode()
    return content


def stage(client, participant, sent):
    """A challenge with private days, a run and a submission, and a run on the dataset's other board."""
    board = host(client, sent)
    assert set_terms(client, board, daily_quota=9, private_days=HIDDEN[1]).status_code == 200
    board.dataset.members.create(user=participant, role="editor")  # the most that anyone but the owner can be
    other = board.dataset.benchmarks.last()
    entries = [launch(participant, each, ["hmm"], ["changepoint"]).entries[0] for each in (board, other)]
    drain()
    return board, entries


def walk(client, entries, routes=ROUTES):
    """What each route answers, around each entry."""
    answers = {}
    for position, entry in enumerate(entries):
        with transaction.atomic():
            ids = ids_around(entry, entry.benchmark.dataset.upload)
            for route, _, *body in routes:
                if position and not re.search(
                    "entries/" if position == 1 else "entries/|benchmarks/{", route
                ):
                    continue
                probed = route.startswith("GET") and re.search("export|timeline|episodes", route)
                for probe in [{}, *PROBES] if probed else [{}]:
                    response = call(client, route, ids, dict(*body) | probe)
                    assert response.status_code < 500, route
                    seen = f"{response.status_code} {response.get('Location')} ".encode()
                    answers[position, route, *probe.values()] = seen + opened(response.getvalue())
            transaction.set_rollback(True)
    return answers


def telling(answers):
    return {case[1] for case, content in answers.items() if SECRET.lower().encode() in content.lower()}


def test_a_planted_label_reaches_only_the_owner_until_it_is_revealed(visit, owner, teammate, outsider):
    board, (hosted, ordinary) = stage(visit(owner), teammate, files(planted))
    submitted = Entry.objects.get(pk=submit(visit(teammate), board).json()["id"])
    entries = [hosted, submitted, ordinary]

    for person in (None, outsider, teammate):
        assert telling(walk(visit(person), entries)) == set(), person
    details = {"GET entries/{}/", "GET datasets/{}/report.csv", "GET api/v1/datasets/{}/challenge/labels.csv"}
    assert telling(walk(visit(owner), entries)) >= details | {"GET datasets/{}/original"}

    reading = [row for row in ROUTES if row[0].startswith("GET")]
    terms.change(board.dataset.challenge, {"closes_at": timezone.now() - timedelta(seconds=1)})
    assert telling(walk(visit(teammate), entries[:1], reading)) == set()
    terms.reveal(board.dataset.challenge)
    assert telling(walk(visit(None), entries[:1], reading)) >= details


def shuffled_and_cut_short(hidden):
    """Other classes, counts and times, and no labels at all on the last day."""
    return planted(hidden.with_columns(pl.col("activity").reverse()).filter(pl.col("start") < HIDDEN[-1])[2:])


def test_other_hidden_labels_change_nothing_that_a_participant_sees_but_the_scores(
    visit, owner, teammate, monkeypatch
):
    now = timezone.now() - timedelta(days=2)  # long enough ago for pages to word its age alike each time
    monkeypatch.setattr(timezone, "now", lambda: now)
    seen, scores = [], []
    for sent in (files(), files(shuffled_and_cut_short)):
        with transaction.atomic(), monkeypatch.context() as patch:
            participant = visit(teammate)
            board, (hosted, ordinary) = stage(visit(owner), teammate, sent)
            submitted = Entry.objects.get(pk=submit(participant, board).json()["id"])
            scores.append(Entry.objects.get(pk=hosted.pk).metrics)
            # With the same scores on both boards, nothing at all may differ.
            board.entries.update(metrics=scores[0])
            patch.setattr("benchmark_site.benchmarks.results.score", lambda counts: scores[0])
            Entry.objects.update(seconds=1)
            answers = walk(participant, [hosted, submitted, ordinary])
            seen.append({case: NOISE.sub(b"", content) for case, content in answers.items()})
            transaction.set_rollback(True)
    assert scores[0] != scores[1]
    for case, content in seen[0].items():
        assert content.splitlines() == seen[1][case].splitlines(), case
