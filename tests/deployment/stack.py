"""The services of docker-compose.yml as plain processes.

Commands, environments, health checks and the order of starting come from `docker-compose config`. Only hosts,
ports and paths are replaced, and `_initdb` does what PostgreSQL's image does at its first start.
"""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from tests.conftest import ROOT
from tests.live import PATIENCE, Site
from tests.services import as_postgresql, free_ports, postgresql_programs, program, wait_for

SECRETS = {
    name: secrets.token_hex(32) for name in ("ADLBENCH_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
}


def compose_config(folder, variables):
    """What the command gives for .env.example with these variables filled in."""
    lines = "".join(f"{name}={value}\n" for name, value in variables.items())
    (folder / ".env").write_text((ROOT / ".env.example").read_text() + lines)
    files = ["--file", ROOT / "docker-compose.yml", "--env-file", folder / ".env"]
    command = [program("docker-compose"), *files, "config", "--format", "json"]
    return subprocess.run(command, env={"HOME": str(folder)}, capture_output=True, text=True)


class Stack(Site):
    def __init__(self, folder, variables, exits, own_volumes):
        super().__init__(folder)
        self.services = json.loads(compose_config(folder, SECRETS | variables).stdout)["services"]
        self.ports = dict(zip(["8000", "5432", "6379"], map(str, free_ports(3)), strict=True))
        self.url = f"http://127.0.0.1:{self.ports['8000']}"
        self.own_volumes, self.processes = own_volumes, {}
        self.path = f"{Path(sys.executable).parent}:{postgresql_programs()}:{os.environ['PATH']}"
        program("redis-server")
        self.database = Path(exits.enter_context(TemporaryDirectory()))  # where its account can reach
        exits.callback(self.down)
        self.env = self.environment("site")
        self.postgresql = SimpleNamespace(url=self.env["DATABASE_URL"])

    def volume(self, name):
        shared = self.services[name]["volumes"][0]["source"]
        return self.folder / (f"{shared}-of-{name}" if self.own_volumes else shared)

    def local(self, name, text):
        paths = {"/data": self.volume(name), "/tmp": self.folder / f"tmp-of-{name}"}
        for path in paths.values():
            path.mkdir(exist_ok=True)
        text = re.sub(r"(?<![\w/])(/data|/tmp)\b", lambda match: str(paths[match[0]]), text)
        text = re.sub(r"(?<=@)(postgres|redis)(?=:)|0\.0\.0\.0", "127.0.0.1", text)
        return re.sub(r"(?<![\w/-])(8000|5432|6379)\b", lambda match: self.ports[match[0]], text)

    def environment(self, name):
        service = self.services[name]
        image = re.findall(r"^ENV (\w+)=(.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
        given = dict(image if "build" in service else []) | service["environment"]
        env = {key: self.local(name, value) for key, value in given.items() if value is not None}
        return env | {"PATH": self.path, "AWS_EC2_METADATA_DISABLED": "true"}

    def launch_service(self, name):
        command = [self.local(name, word) for word in self.services[name]["command"]]
        options = {"cwd": self.volume(name), "env": self.environment(name)}
        if name == "postgres":
            options |= as_postgresql(self.database)
            options["env"]["PGDATA"] = str(self.database / "data")
            self._initdb(options)
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **options)
        self.processes[name] = process

    def _initdb(self, options):
        env, data = options["env"], self.database / "data"
        (self.database / "password").write_text(env["POSTGRES_PASSWORD"])
        initdb = ["initdb", "-U", env["POSTGRES_USER"], "--pwfile=password", "-A", "scram-sha-256", "-N"]
        subprocess.run([*initdb, "-E", "UTF8"], check=True, capture_output=True, **options)
        with (data / "postgresql.conf").open("a") as file:
            file.write("unix_socket_directories = ''\nfsync = off\n")
        create = f"CREATE DATABASE {env['POSTGRES_DB']}\n".encode()
        subprocess.run(
            ["postgres", "--single", "postgres"], input=create, check=True, capture_output=True, **options
        )

    def healthy(self, name):
        kind, *words = (self.local(name, word) for word in self.services[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(command, env=self.environment(name), capture_output=True).returncode == 0

    def wait_until_healthy(self, name):
        def healthy():
            assert self.processes[name].poll() is None, f"{name} has ended:\n{self.said(name)}"
            return self.healthy(name)

        wait_for(healthy, PATIENCE)

    def up(self):
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        for name in TopologicalSorter(needs).static_order():
            for other, need in needs[name].items():
                if need["condition"] == "service_healthy":
                    self.wait_until_healthy(other)
                else:
                    assert self.processes[other].wait(PATIENCE) == 0, self.said(other)
            self.launch_service(name)
        self.process = self.processes["site"]
        for name, service in self.services.items():
            if "healthcheck" in service:
                self.wait_until_healthy(name)

    def stop_services(self, *names):
        """As Docker does, with SIGTERM to the first process alone."""
        for name in names:
            self.processes[name].terminate()
        return [self.processes[name].wait(60) for name in names]

    def down(self):
        """Children end with their supervisor or its group. PostgreSQL has shared memory to give back."""
        for name, process in reversed(self.processes.items()):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGQUIT if name == "postgres" else signal.SIGKILL)
                process.wait()

    def said(self, name):
        return (self.folder / f"{name}.log").read_text()

    @property
    def output(self):
        return "".join(self.said(name) for name in self.processes if "build" in self.services[name])


@contextmanager
def stack_up(folder, variables=None, own_volumes=False):
    """With `own_volumes`, the services share no folder, as if each had a machine."""
    with ExitStack() as exits:
        stack = Stack(folder, variables or {}, exits, own_volumes)
        stack.up()
        yield stack
