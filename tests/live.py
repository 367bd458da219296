"""A real `adlbench serve`, on a free loopback port and with its own data folder."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.services import free_port, own_postgresql, own_redis, wait_for

ADLBENCH = Path(sys.executable).with_name("adlbench")
PATIENCE = 180  # seconds; a fresh install compiles its kernels first


class Site:
    def __init__(self, folder, *, program=ADLBENCH, workers=2, env=None, redis=None, postgresql=None):
        self.folder, self.program, self.workers = Path(folder), program, workers
        self.redis, self.postgresql = redis, postgresql
        self.data, self.port = self.folder / "data", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / f"serve-{self.port}.log"
        own = ("ADLBENCH_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTHONPATH")
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(own)}
        self.env |= {"ADLBENCH_DATA_DIR": str(self.data)} | (env or {})
        if postgresql:
            self.env |= {"DATABASE_URL": postgresql.url, "REDIS_URL": redis.url}
        self.process, self.tokens = None, {}

    def launch(self):
        """Start it without waiting for it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [self.program, "serve", "--port", str(self.port), "--workers", str(self.workers)],
                cwd=self.folder,
                env=self.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until_up(self):
        self.wait(lambda: self.url in self.output)

    def start(self):
        self.launch()
        self.wait_until_up()

    def stop(self, how=signal.SIGINT):
        """Signal its process group, as a terminal does, and return its exit status."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, how)
        try:
            return self.process.wait(15)
        finally:
            self.process.kill()

    @property
    def output(self):
        return self.log.read_text()

    def wait(self, condition, seconds=PATIENCE):
        """Call `condition` until it gives something true, and return that."""

        def while_up():
            assert self.process.poll() is None, f"the site has ended:\n{self.output[-3000:]}"
            return condition()

        try:
            return wait_for(while_up, seconds)
        except TimeoutError:
            pytest.fail(f"gave up waiting after {seconds} s; the site said:\n{self.output[-3000:]}")

    def token(self, user):
        if user not in self.tokens:
            command = [self.program, "token", user]
            self.tokens[user] = subprocess.check_output(command, env=self.env, text=True).strip()
        return self.tokens[user]

    def client(self, user=None):
        """An httpx client for paths under /api/v1/, as `user` or as nobody."""
        headers = {"Connection": "close"} | ({"Authorization": f"Bearer {self.token(user)}"} if user else {})
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60, trust_env=False)

    def upload(self, client, files, name="Home"):
        """Send `{name: content}`, and return the upload once its import has ended."""
        parts = [("files", file) for file in files.items()]
        path = f"uploads/{client.post('uploads', data={'name': name}, files=parts).json()['id']}"
        self.wait(lambda: client.get(path).json()["status"] != "importing")
        return client.get(path).json()

    def ended(self, client, entry):
        """The entry once it is neither queued nor running."""
        path = f"entries/{entry['id']}"
        self.wait(lambda: client.get(path).json()["status"] not in ("queued", "running"))
        return client.get(path).json()

    def rows(self, query):
        """Read the site's database, for what no route shows."""
        if self.postgresql:
            database = psycopg.connect(self.postgresql.url)
        else:
            database = sqlite3.connect(self.data / "adlbench.sqlite3", timeout=30)
        with closing(database):
            return database.execute(query).fetchall()

    def wait_until_idle(self):
        """The simulated home's board is then full."""
        self.wait(lambda: not self.rows("SELECT id FROM jobs_job"))


@contextmanager
def live_site(folder, production=False, **options):
    """With `production`, on a Redis and a PostgreSQL of its own."""
    with ExitStack() as stack:
        if production:
            options["redis"] = stack.enter_context(own_redis())
            options["postgresql"] = stack.enter_context(own_postgresql())
        site = Site(folder, **options)
        site.launch()
        stack.callback(site.stop)
        site.wait_until_up()
        yield site
