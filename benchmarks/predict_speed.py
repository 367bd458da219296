"""Fit on a simulated month, and label a month and a year: in the library, by the command and on the site.

python -m benchmarks.predict_speed [MODEL...]
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import adlbench
from tests.homes import csv_files, write_csv_files
from tests.live import ADLBENCH, live_site

DAYS = {"month": 30, "year": 365}


def timed(title: str, work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    began = perf_counter()
    result = work(*arguments, **options)
    print(f"{title:<52}{perf_counter() - began:8.3f} s", flush=True)
    return result


def locally(model: str, training: Path, files: dict[str, Path]) -> None:
    home = adlbench.read(training)
    adlbench.fit(adlbench.simulate(days=2), model).label(adlbench.simulate(days=2))  # loads the kernels
    recogniser = timed(f"{model}, library: fit", adlbench.fit, home, model)
    for span, file in files.items():
        recording = adlbench.read(file)
        timed(f"{model}, library: label a {span}", recogniser.label, recording, probabilities=False)
        command = [ADLBENCH, "predict", training, "--on", file, "--model", model, "--json"]
        title = f"{model}, command: start, fit and label a {span}"
        timed(title, subprocess.run, command, check=True, capture_output=True)


def on_site(site: Any, model: str, training: dict[str, str], files: dict[str, Path]) -> None:
    client = site.client("ada")

    def finished(kind: str, route: str, **request: Any) -> str:
        path = f"{kind}/{client.post(route, **request).json()['id']}"
        site.wait(lambda: client.get(path).json()["status"] not in ("queued", "running"), 600)
        assert client.get(path).json()["status"] == "done"
        return path

    # One fold is enough for a run to start from.
    dataset = site.upload(client, training)["datasets"][0]["id"]
    board = client.post(f"datasets/{dataset}/benchmarks", json={"protocol": {"split": "holdout"}}).json()[
        "id"
    ]
    [entry] = client.post(f"benchmarks/{board}/runs", json={"models": [model]}).json()
    site.ended(client, entry)
    fitted = timed(f"{model}, site: fit", finished, "models", f"entries/{entry['id']}/use")
    for span, file in files.items():
        sent = {"files": (file.name, file.read_bytes())}
        title = f"{model}, site: upload and label a {span}"
        labelling = timed(title, finished, "labellings", f"{fitted}/uploads", files=sent)
        for part in ("timeline", "intervals.csv"):
            timed(f"{model}, site: the {span}'s {part}", client.get, f"{labelling}/{part}").raise_for_status()


def main(models: list[str]) -> None:
    home = adlbench.simulate(days=DAYS["month"], seed=1)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = {span: folder / f"{span}.csv" for span in DAYS}
        for span, file in files.items():
            file.write_text(csv_files(adlbench.simulate(days=DAYS[span], seed=2))["sensors.csv"])
        for model in models:
            locally(model, write_csv_files(home, folder / "training"), files)
        with live_site(folder / "site", workers=1) as site:
            site.wait_until_idle()
            for model in models:
                on_site(site, model, csv_files(home), files)


if __name__ == "__main__":
    main(sys.argv[1:] or ["hmm", "timing"])
