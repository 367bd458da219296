"""Child processes that hear no Ctrl-C of their own and never outlive their parent."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Thread
from time import monotonic

# Seconds from one start to the next. A child that exits by itself is likely to do so again.
PAUSE_AFTER_KILL, PAUSE_AFTER_EXIT = 1, 15
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class Child:
    """A Python module run as a process. Its first act must be `end_with_parent()`."""

    def __init__(
        self, title: str, *command: str, env: dict[str, str] | None = None, fds: tuple[int, ...] = ()
    ) -> None:
        self.title, self.command, self.fds = title, command, fds
        # Celery lets variables meant for some other project override its configuration.
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("CELERY_")}
        self.env |= env or {}
        self.start()

    def start(self) -> None:
        self.started = monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", *self.command],  # -P: import nothing from the working directory
            stdin=subprocess.PIPE,
            env=self.env,
            pass_fds=self.fds,
            start_new_session=True,
        )

    @property
    def may_restart(self) -> bool:
        pause = PAUSE_AFTER_KILL if self.process.returncode < 0 else PAUSE_AFTER_EXIT
        return monotonic() - self.started > pause

    def stop(self, grace: float = 0) -> None:
        """End it, and whatever it started."""
        assert self.process.stdin is not None
        if self.process.stdin.closed:  # stopped already, and its id may be another process's by now
            return
        if grace:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(grace)
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that is all zombies
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def ending(self) -> str:
        status = self.process.returncode
        return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"


def end_with_parent() -> None:
    from celery.platforms import set_pdeathsig

    def watch() -> None:
        os.read(0, 1)  # returns when the parent's end of the pipe closes
        os.killpg(0, signal.SIGKILL)

    # The thread cannot run while a model holds the GIL; Linux's signal does not need it.
    set_pdeathsig("SIGKILL")
    Thread(target=watch, daemon=True).start()
