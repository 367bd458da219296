"""Worker machines fall silent, so that only their heartbeats tell. This waits out the real 30 s."""

import os
import signal

from tests.faults.bench import alive


def test_lost_work_resumes_within_a_minute_and_a_machine_that_returns_writes_nothing(production):
    bench, site = production, production.site
    own = bench.occupy()
    with bench.another_machine() as dead, bench.another_machine() as asleep:
        runs = [bench.hold(), bench.hold()]
        claims = f"SELECT attempts FROM jobs_job WHERE entry_id IN {tuple(run['id'] for run in runs)}"
        [(struck,)] = site.rows("SELECT now()")
        dead.kill()
        site.wait(lambda: sum(alive(run["pid"]) for run in runs) == 1)
        [sleeper] = [run["pid"] for run in runs if alive(run["pid"])]
        os.kill(sleeper, signal.SIGSTOP)
        asleep.send_signal(signal.SIGSTOP)
        try:
            bench.check_undisturbed(*own)
            site.wait(lambda: site.rows(claims) == [(2,), (2,)])
            [(resumed,)] = site.rows("SELECT max(claimed_at) FROM jobs_job")
            assert (resumed - struck).total_seconds() < 60
            bench.check_undisturbed(*runs, lost=1)
            results = site.rows("SELECT id, predictions_file FROM benchmarks_fold ORDER BY id")
        finally:
            os.kill(sleeper, signal.SIGCONT)
            asleep.send_signal(signal.SIGCONT)
        # Once it works on another run, it has finished its stale attempt.
        later = [*bench.occupy(), bench.hold()]
        assert sleeper in {run["pid"] for run in later}
        bench.check_undisturbed(*runs, lost=1)
        assert (
            site.rows("SELECT id, predictions_file FROM benchmarks_fold ORDER BY id")[: len(results)]
            == results
        )
        bench.check_undisturbed(*later)
