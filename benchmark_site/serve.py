"""`adlbench serve`: the web server, the workers and the sweep on one machine."""

import errno
import os
import signal
import socket
from contextlib import closing, suppress
from http.client import HTTPConnection

from adlbench.errors import ADLBenchError, InputError
from benchmark_site.children import ONE_THREAD, Child
from benchmark_site.startup import migrated

HOST = "127.0.0.1"


def serve(port: int, workers: int | None = None) -> None:
    """Run until Ctrl-C or SIGTERM, with `workers` training processes or one for each core."""
    # Until the supervisor takes over there is no child to stop, and each step is a transaction.
    # A KeyboardInterrupt would not do: one raised while a library is imported can be swallowed.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    with listen(HOST, port) as listener:
        with migrated():
            from benchmark_site.datasets.demo import add_simulated_home

            add_simulated_home()
        _supervise(listener, workers or cores())


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine's."""
    from joblib import cpu_count

    return cpu_count()


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(f"cannot listen on {host}: {error.strerror}") from error
        cause = (
            "is in use"
            if error.errno == errno.EADDRINUSE
            else f"is refused ({os.strerror(error.errno or 0)})"
        )
        raise InputError(f"port {port} {cause}; choose another with --port") from error


def _supervise(listener: socket.socket, workers: int) -> None:
    from django.conf import settings

    from benchmark_site.jobs.supervisor import Supervisor

    port, descriptor = listener.getsockname()[1], listener.fileno()
    supervisor = Supervisor()
    try:
        web = Child(
            "web server", "benchmark_site.web_server", str(descriptor), fds=(descriptor,), env=ONE_THREAD
        )
        supervisor.children.append(web)
        while not _answers(port):
            if supervisor.stopping:
                return
            if web.process.poll() is not None:
                raise ADLBenchError(f"the web server {web.ending()} before it had started")
        supervisor.start_workers(training=workers, imports=1)  # only now, or they would hold up the pages
        print(f"ADLBench is at {settings.SITE_URL or f'http://{HOST}:{port}'}/")
        print(f"Its data is in {settings.DATA_DIR}. Ctrl-C stops it.", flush=True)
        supervisor.run()
    finally:
        supervisor.stop()


def _answers(port: int) -> bool:
    with closing(HTTPConnection(HOST, port, timeout=0.5)) as web, suppress(OSError):
        web.request("GET", "/health/live", headers={"Connection": "close"})
        web.getresponse().read()
        return True
    return False
