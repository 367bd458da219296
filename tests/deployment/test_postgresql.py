"""The tests of jobs, ranking and REST once more, on PostgreSQL."""

import os
import subprocess
import sys

import psycopg

from tests.conftest import ROOT
from tests.services import own_postgresql

FILES = ["tests/workers", "tests/site/test_api.py", "tests/site/test_pages_benchmarks.py"]
REPEATED = [*FILES, "-k", "not test_pages_benchmarks or rank or paged"]


def transactions(database):
    with psycopg.connect(database.url) as connection:
        return connection.execute("SELECT txid_current()").fetchone()[0]


def test_jobs_ranking_and_rest_pass_on_postgresql(tmp_path):
    command = [sys.executable, "-m", "pytest", "-q", "-pno:cacheprovider", f"--basetemp={tmp_path}/runs"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    with own_postgresql() as database:
        before = transactions(database)
        env["ADLBENCH_TEST_DATABASE_URL"] = database.url
        result = subprocess.run(
            [*command, *REPEATED], env=env, cwd=ROOT, capture_output=True, text=True, timeout=900
        )
        assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
        assert transactions(database) - before > 50, "they ran on another database"
