"""An `hmm` that notes each fold that it begins, and can be made to wait, hang or hoard in its last one.

Sites load it as a plugin. A run is known by its seed, and its orders are a file of that name.
"""

import ctypes
import os
import signal
from itertools import count
from pathlib import Path
from time import sleep

from adlbench.models.hmm import HiddenMarkovModel
from benchmark_site.jobs.rules import CHUNK


class Probe(HiddenMarkovModel):
    def fit(self, sequences, labels):
        folder, run = Path(os.environ["PROBE_FOLDER"]), self.setting.seed
        training_days = {sequence.day for sequence in sequences}
        fold = next(day for day in count() if day not in training_days)
        orders = folder / str(run)
        order = orders.read_text() if orders.exists() else ""
        last = fold == len(training_days)
        if order == "hang" and last:  # as compiled code does: deaf to the soft limit, and with the GIL
            signal.setitimer(signal.ITIMER_REAL, 0)
        with (folder / "begun").open("a") as notes:
            notes.write(f"{run} {fold} {os.getpid()}\n")
        if order == "wait" and fold == 0:
            sleep(CHUNK)  # so that this fold is stored by itself
        if last:
            if order == "hang":
                ctypes.PyDLL(None).sleep(600)
            if order.startswith("hoard"):
                self.hoard = b"x" * (int(order.split()[1]) * 2**20)
            while orders.exists():
                sleep(0.02)
        return super().fit(sequences, labels)
