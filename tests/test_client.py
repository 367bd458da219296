"""The client's retries, against a server of the test's own."""

import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pandas as pd
import pytest

from adlbench import ADLBenchError, client
from adlbench.metrics import METRICS

SCORES = {name.rpartition(".")[2]: 0.5 for name in METRICS}
ENTRY = {"id": 7, "name": "Mine", "metrics": SCORES | {"per_day": SCORES}}
TABLE = pd.DataFrame({"time": ["2024-01-02 09:00"], "activity": ["idle"]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.seen.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        status, headers = self.server.replies.pop(0)
        if status:
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(ENTRY if status == 201 else {"error": {"message": "No."}}).encode())


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("ADLBENCH_TOKEN", "secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_lost_reply_is_retried_with_the_same_key_and_file(server):
    server.replies = [(None, {}), (503, {}), (429, {"Retry-After": "0"}), (201, {})]
    assert client.Board(server.url, 1).submit("Mine", TABLE) == ENTRY
    assert len(server.seen) == 4
    assert len({headers["Idempotency-Key"] for headers, _ in server.seen}) == 1
    assert all(b"\ntime,activity\n2024-01-02 09:00,idle\n" in body for _, body in server.seen)


@pytest.mark.parametrize("replies", [[(422, {})], [(429, {"Retry-After": "3600"})], [(503, {})] * 4])
def test_a_lasting_refusal_is_reported(server, replies):
    server.replies = list(replies)
    with pytest.raises(ADLBenchError, match=r"^No\.$"):
        client.Board(server.url, 1).submit("Mine", TABLE)
    assert len(server.seen) == len(replies)


def test_neither_the_client_nor_its_command_imports_django(server, tmp_path):
    server.replies = [(201, {})]
    TABLE.to_csv(file := tmp_path / "mine.csv")
    script = "import sys; sys.modules['django'] = None; from benchmark_site.cli import main; main()"
    command = [sys.executable, "-c", script, "submit", file, "--site", server.url, "--benchmark", "1"]
    output = subprocess.check_output(command, text=True)
    assert f"Mine: {server.url}/entries/7/" in output
    assert "50.0" in output
