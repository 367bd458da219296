import os
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=2000)
settings.load_profile("quick")
# Hypothesis also draws constants from whichever of our modules are loaded, and has no setting for it. A
# test's examples would then depend on the tests that ran before it.
mock.patch.object(providers, "is_local_module_file", return_value=False).start()

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("ADLBENCH_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the public data is not in {folder}; set ADLBENCH_TEST_DATA")
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a site stay in one process: a file's, and all of the browser's."""
    for item in items:
        group = "browser" if item.path.parent.name == "browser" else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that the tests need, so a skip there is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
