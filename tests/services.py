"""A Redis, a PostgreSQL and an S3 store of a test's own, on free loopback ports."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def free_ports(count):
    """All different, which ports found one after another need not be."""
    with ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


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
    port = free_port()
    url = f"redis://127.0.0.1:{port}/0"
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        TemporaryDirectory() as folder,
        Service(url, command, lambda: redis.from_url(url).ping(), signal.SIGKILL, cwd=folder).running() as up,
    ):
        yield up


def postgresql_programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else pytest.skip("PostgreSQL is not installed in /usr/lib/postgresql")


def as_postgresql(folder):
    """Options for its processes. It refuses to run as root; Debian's package makes this account for it."""
    if os.geteuid() != 0:
        return {"cwd": folder}
    shutil.chown(folder, "postgres")
    return {"cwd": folder, "user": "postgres", "group": "postgres", "extra_groups": []}


@contextmanager
def own_postgresql():
    programs = postgresql_programs()
    port = free_port()
    url = f"postgres://adlbench@127.0.0.1:{port}/postgres"
    with TemporaryDirectory() as folder:
        options = as_postgresql(folder)
        initdb = [
            programs / "initdb",
            "-D",
            folder,
            "-U",
            "adlbench",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        command = [programs / "postgres", "-D", folder, "-F", "-h", "127.0.0.1", "-p", str(port)]

        def answers():
            psycopg.connect(url).close()
            return True

        with Service(url, [*command, "-k", ""], answers, signal.SIGINT, **options).running() as up:
            yield up


@contextmanager
def own_s3():
    """SeaweedFS with an empty bucket. `env` has the site's settings for it, and `files()` lists it.

    It holds writes up until it is 15 s old.
    """
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    weed, ports = program("weed"), iter(free_ports(8))
    parts = ("master", "volume", "filer", "s3")
    listens = {f"{part}.port{kind}": next(ports) for part in parts for kind in ("", ".grpc")}
    url = f"http://127.0.0.1:{listens['s3.port']}"
    client = boto3.client(
        "s3",
        endpoint_url=url,
        region_name="us-east-1",
        aws_access_key_id="writer",
        aws_secret_access_key="writer-secret",
        config=Config(retries={"total_max_attempts": 1}, proxies={}),
    )

    def answers():
        with suppress(BotoCoreError, ClientError):
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket="adlbench")
            client.put_object(Bucket="adlbench", Key="first", Body=b"It has a volume to write to.")
            return client.delete_object(Bucket="adlbench", Key="first")

    people = [
        {
            "name": name,
            "credentials": [{"accessKey": name, "secretKey": f"{name}-secret"}],
            "actions": actions,
        }
        for name, actions in [("writer", ["Admin"]), ("reader", ["Read", "List"])]
    ]
    with TemporaryDirectory() as folder:
        Path(folder, "people.json").write_text(json.dumps({"identities": people}))
        options = listens | {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "s3.ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",  # or it waits for an election
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": "64MiB",
            "filer.localSocket": f"{folder}/filer.sock",
            "s3.localSocket": f"{folder}/s3.sock",
            "s3.port.iceberg": 0,
            "s3.config": f"{folder}/people.json",
        }
        command = [
            weed,
            "-logtostderr",
            "server",
            "-s3",
            *(f"-{name}={value}" for name, value in options.items()),
        ]
        store = Service(url, command, answers, signal.SIGKILL, cwd=folder)
        store.client = client
        store.files = lambda: [
            item["Key"] for item in client.list_objects_v2(Bucket="adlbench").get("Contents", ())
        ]
        store.env = {
            "ADLBENCH_S3_BUCKET": "adlbench",
            "ADLBENCH_S3_ENDPOINT": url,
            "ADLBENCH_S3_ACCESS_KEY": "writer",
            "ADLBENCH_S3_SECRET_KEY": "writer-secret",
        }
        try:
            with store.running():
                yield store
        finally:  # no option moves these
            for part in parts:
                Path(f"/tmp/seaweedfs-{part}-grpc-{listens[f'{part}.port.grpc']}.sock").unlink(
                    missing_ok=True
                )
