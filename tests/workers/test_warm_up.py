import subprocess
import sys

from tests.conftest import ROOT

SCRIPT = """
import sys
import django
from numba.core.dispatcher import Dispatcher

django.setup()
import adlbench
from adlbench.method import plan_grid
from adlbench.registry import CLASSIC
from workers.training import warm_up

def kernels():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("adlbench.")]
    found = [each for module in modules for each in vars(module).values() if isinstance(each, Dispatcher)]
    return {(each.py_func.__qualname__, str(types)) for each in found for types in each.signatures}

warm_up()
warm = kernels()
home = adlbench.simulate(days=3)
protocol = {"slice_seconds": 300, "split": "forward", "folds": 2}
models, representations = ["timing", "nb", "hmm", "hsmm", "crf", "rules"], [*CLASSIC, "lago", "timing"]
for online in (False, True):
    for method in plan_grid(models, representations, {}, online, 0)[0]:
        options = {"protocol": protocol, "online": online, "probabilities": True}
        adlbench.evaluate(home, method.model, method.representation, **options)
print(bool(warm), sorted(kernels() - warm))
"""


def test_no_job_meets_a_kernel_that_the_warm_up_has_not_loaded():
    said = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=ROOT, text=True)
    assert said == "True []\n"
