"""Numba's cache, on a copy of the engine with one small kernel more."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.services import program

KERNEL = """
from numba import njit
from adlbench.constant import NUMBER

@njit(cache=True)
def kernel():
    return NUMBER
"""
USE = """
from benchmark_site.kernel_cache import prepare_kernel_cache
prepare_kernel_cache()
from adlbench.kernel import kernel
print(kernel(), "loaded" if kernel.stats.cache_hits else "compiled")
"""


@pytest.fixture
def engine(tmp_path):
    (engine := tmp_path / "install/adlbench").mkdir(parents=True)
    for name in ("__init__.py", "errors.py"):
        shutil.copy(ROOT / "adlbench" / name, engine)
    (engine / "kernel.py").write_text(KERNEL)
    (engine / "constant.py").write_text("NUMBER = 1")
    return engine


def use(engine, **variables):
    # Root would write anywhere, so it gives that right up.
    unprivileged = [program("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    env = {"PYTHONPATH": str(engine.parent), "HOME": str(engine / "no-home")} | variables
    return subprocess.check_output([*unprivileged, sys.executable, "-BPc", USE], env=env, text=True).strip()


def upgrade(engine, number):
    (engine / "constant.py").write_text(f"NUMBER = {number}")


def make_read_only(engine):
    for folder in (engine, engine / "__pycache__"):
        folder.chmod(0o555)


def test_a_kernel_is_compiled_again_when_what_it_imports_has_changed(engine):
    assert use(engine) == "1 compiled"
    upgrade(engine, 2)
    assert [use(engine), use(engine)] == ["2 compiled", "2 loaded"]


def test_a_read_only_install_uses_what_came_with_it_and_caches_the_rest(engine, tmp_path):
    assert use(engine) == "1 compiled"
    make_read_only(engine)
    assert use(engine) == "1 loaded"  # with no home and no data folder
    upgrade(engine, 2)
    data = {"ADLBENCH_DATA_DIR": str(tmp_path / "data")}
    assert [use(engine, **data), use(engine, **data)] == ["2 compiled", "2 loaded"]
