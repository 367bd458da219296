"""Web servers without workers, so that what is queued stays so."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager

import httpx

from tests.live import PATIENCE
from tests.services import free_ports, wait_for

OPERATOR, PASSWORD = "ada", "a long enough password"


@contextmanager
def web_servers(site, count):
    """Make the site's operator, and give each server's address."""
    subprocess.run([site.program, "admin", OPERATOR], input=PASSWORD, text=True, env=site.env, check=True)
    with ExitStack() as stack:
        urls = []
        for port in free_ports(count):
            command = [site.program, "web", "--port", str(port), "--processes", "1"]
            process = stack.enter_context(subprocess.Popen(command, env=site.env, start_new_session=True))
            stack.callback(os.killpg, process.pid, signal.SIGKILL)
            urls.append(f"http://127.0.0.1:{port}")
        for url in urls:
            wait_for(
                lambda url=url: httpx.get(url, trust_env=False).is_success, PATIENCE, httpx.TransportError
            )
        yield urls
