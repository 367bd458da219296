"""A job exceeds its memory or time, on a second supervisor while the site's own workers are busy.

Each is tried in one mode, since neither the broker nor the database has a part in enforcing them.
"""

from benchmark_site.jobs import rules
from tests.faults.bench import alive

MEGABYTES = 700


def test_a_job_over_the_memory_limit_fails_with_the_way_out(embedded):
    bench = embedded
    others = bench.occupy()
    with bench.another_machine(ADLBENCH_WORKER_MEMORY_MB=str(MEGABYTES)):
        run = bench.launch(order=f"hoard {MEGABYTES}")
        entry = bench.ended(run)
    assert entry["status"] == "failed"
    assert f"limit of {MEGABYTES} MB" in entry["error"]
    assert "ADLBENCH_WORKER_MEMORY_MB" in entry["error"]
    assert len(set(bench.workers_at_last_fold(run))) == rules.ATTEMPTS
    bench.check_undisturbed(*others)


def test_a_job_over_the_time_limit_fails_even_if_it_hangs_in_compiled_code(production):
    bench = production
    others = bench.occupy()
    with bench.another_machine(ADLBENCH_JOB_SECONDS="1"):

        def overrun(order):
            """The worker, unless the machine is so slow that the limit came before the last fold."""
            run = bench.launch(order=order)
            entry = bench.ended(run)
            assert entry["status"] == "failed"
            assert "time limit of 1 s" in entry["error"]
            return bench.workers_at_last_fold(run)

        overrun("dawdle")
        [pid] = bench.site.wait(lambda: overrun("hang"))
        bench.site.wait(lambda: not alive(pid))
    bench.check_undisturbed(*others)
