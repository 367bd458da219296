"""Gunicorn, on a socket that it inherits.

Its arguments are `DESCRIPTOR` as a child of `adlbench serve`, and `DESCRIPTOR PROCESSES GRACE` on its own.
"""

import logging
import sys
from importlib import import_module
from typing import Any

from gunicorn.app.base import BaseApplication

from benchmark_site.children import end_with_parent


class WebServer(BaseApplication):
    def __init__(self, descriptor: int, processes: int = 1, grace: int = 1) -> None:
        self.options = {
            "bind": f"fd://{descriptor}",
            "workers": processes,
            "worker_class": "gthread",
            # With more, one that holds a lock in the database waits longer for the GIL, and all wait for it.
            "threads": 6,
            "graceful_timeout": grace,
            "timeout": 120,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from benchmark_site.logs import hide_secrets
        from benchmark_site.wsgi import application

        logging.getLogger("gunicorn.error").addFilter(hide_secrets)
        import_module("benchmark_site.urls")  # now, so that no visitor waits for it
        return application


if __name__ == "__main__":
    if len(sys.argv) == 2:
        end_with_parent()
    WebServer(*map(int, sys.argv[1:])).run()
