"""What people do to each other's runs, and to their own."""


def test_runs_over_rest_equal_the_librarys(bench):
    bench.check_undisturbed(bench.launch("hmm"), bench.launch("crf"))


def test_a_small_run_goes_before_another_users_large_grid_and_its_page_says_so(bench):
    site, held = bench.site, bench.occupy()
    large = [bench.launch() for _ in range(10)]
    small = bench.launch(client=site.client("bo"))
    for run, place in [(small, "Next"), (large[0], "2nd"), (large[-1], "11th")]:
        assert f"{place} in the queue." in bench.client.get(f"{site.url}/entries/{run['id']}/").text
    before = len(bench.begun())
    bench.let_go(held[0])
    site.wait(lambda: bench.begun(small))
    assert bench.begun()[before][0] == small["seed"]
    bench.check_undisturbed(small, *held, *large)


def test_deleting_a_dataset_under_its_runs_leaves_nothing_and_spares_others(bench):
    site, (dataset, board) = bench.site, bench.add_home()
    doomed = [bench.hold(board=board) for _ in range(site.workers)] + [bench.launch(board=board)]
    other, said = bench.launch(), site.output
    bench.client.delete(f"datasets/{dataset}").raise_for_status()
    for run in doomed:
        bench.let_go(run)
        assert bench.client.get(f"entries/{run['id']}").status_code == 404
    bench.check_undisturbed(other)
    bench.check_undisturbed(*bench.occupy())  # so every worker is past its deleted run
    assert not bench.begun(doomed[-1])
    assert "Traceback" not in site.output.removeprefix(said)
