"""A Redis and a PostgreSQL of a test's own, on free loopback ports."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=60, ignoring=()):
    """Call `condition` until it gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := condition():
                return found
        except ignoring:
            pass
        time.sleep(0.05)
    raise TimeoutError(f"{condition.__qualname__} did not come true in {seconds} s")


class Service:
    def __init__(self, url, command, answers, stop_signal, **options):
        self.url, self.command, self.answers = url, command, answers
        self.stop_signal, self.options = stop_signal, options

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.options
        )
        wait_for(self.answers, ignoring=(redis.RedisError, psycopg.OperationalError))

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    @contextmanager
    def running(self):
        try:
            self.start()
            yield self
        finally:
            self.stop()


@contextmanager
def own_redis():
    """It saves nothing, so it is empty after a restart."""
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    port = free_port()
    url = f"redis://127.0.0.1:{port}/0"
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        TemporaryDirectory() as folder,
        Service(url, command, lambda: redis.from_url(url).ping(), signal.SIGKILL, cwd=folder).running() as up,
    ):
        yield up


@contextmanager
def own_postgresql():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.skip("PostgreSQL is not installed in /usr/lib/postgresql")
    port = free_port()
    url = f"postgres://adlbench@127.0.0.1:{port}/postgres"
    with TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # it refuses to run as root; Debian's package makes this account for it
            shutil.chown(folder, "postgres")
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        initdb = [found[-1], "-D", folder, "-U", "adlbench", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        command = [found[-1].with_name("postgres"), "-D", folder, "-F", "-h", "127.0.0.1", "-p", str(port)]

        def answers():
            psycopg.connect(url).close()
            return True

        with Service(url, [*command, "-k", ""], answers, signal.SIGINT, **options).running() as up:
            yield up
