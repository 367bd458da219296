"""Gunicorn as a child of `adlbench serve`, on the socket that it inherits."""

import sys
from importlib import import_module
from typing import Any

from gunicorn.app.base import BaseApplication

from benchmark_site.children import end_with_parent


class WebServer(BaseApplication):
    def load_config(self) -> None:
        options = {
            "bind": f"fd://{sys.argv[1]}",
            "worker_class": "gthread",
            "threads": 16,
            "graceful_timeout": 1,
            "timeout": 120,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from benchmark_site.wsgi import application

        import_module("benchmark_site.urls")  # now, so that no visitor waits for it
        return application


if __name__ == "__main__":
    end_with_parent()
    WebServer().run()
