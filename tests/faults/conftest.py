"""The fault tests share one site for each mode. Each test gets it at rest, and must leave no stray file."""

import pytest

from tests.faults.bench import running_bench


@pytest.fixture(scope="package")
def _embedded(tmp_path_factory):
    with running_bench(tmp_path_factory.mktemp("embedded"), production=False, workers=1) as bench:
        yield bench


@pytest.fixture(scope="package")
def _production(tmp_path_factory):
    with running_bench(tmp_path_factory.mktemp("production"), production=True, workers=2) as bench:
        yield bench


def _lend(bench):
    bench.settle()
    yield bench
    bench.settle()
    bench.check_no_stray_files()


@pytest.fixture
def embedded(_embedded):
    yield from _lend(_embedded)


@pytest.fixture
def production(_production):
    yield from _lend(_production)


@pytest.fixture(params=["embedded", "production"])
def bench(request):
    return request.getfixturevalue(request.param)
