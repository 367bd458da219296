"""A real site with an uploaded home, on which a run can be held in mid-fold until a fault has struck."""

import shutil
import signal
import subprocess
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count
from operator import eq
from pathlib import Path
from tempfile import mkdtemp

import adlbench
from tests.homes import csv_files, write_csv_files
from tests.live import live_site

HOME = adlbench.simulate(days=4, sensors=8, activities=5)
SEEDS = count()


@contextmanager
def running_bench(folder, production, workers):
    plugin = folder / "plugin"
    (about := plugin / "probe-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: probe\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[adlbench.models]\nprobe = probe:Probe\n")
    shutil.copy(Path(__file__).with_name("probe.py"), plugin)
    env = {"PYTHONPATH": str(plugin), "PROBE_FOLDER": str(folder / "probe")}
    with live_site(folder, production, workers=workers, env=env) as site:
        yield Bench(site)


class Bench:
    def __init__(self, site):
        self.site, self.client, self.orders = site, site.client("owner"), site.folder / "probe"
        self.notes, self.files = self.orders / "begun", site.data / "files"
        self.orders.mkdir()
        self.notes.touch()
        self.recording = adlbench.read(write_csv_files(HOME, site.folder / "home"))
        self.dataset, self.board = self.add_home()
        self.settle()
        self.first_words = site.output

    def add_home(self):
        [dataset] = self.site.upload(self.client, csv_files(HOME))["datasets"]
        self.client.patch(f"datasets/{dataset['id']}", json={"visibility": "public"}).raise_for_status()
        return dataset["id"], dataset["benchmarks"][0]["id"]

    def settle(self):
        """Let every held run go, and wait until each worker is ready and idle."""
        for orders in self.orders.glob("[0-9]*"):
            orders.unlink()
        self.site.wait_until_idle()
        self.site.wait(lambda: len(workers(self.site, "WHERE ready")) == self.site.workers + 1)

    def launch(self, model="probe", order=None, board=None, client=None):
        seed = next(SEEDS)
        if order:
            (self.orders / str(seed)).write_text(order)
        grid = {"models": [model], "representations": ["changepoint"], "seed": seed}
        answer = (client or self.client).post(f"benchmarks/{board or self.board}/runs", json=grid)
        return answer.raise_for_status().json()[0] | {"seed": seed}

    def begun(self, run=None):
        """The seed, fold and worker's process of each fold that has been begun, in order."""
        rows = [tuple(map(int, line.split())) for line in self.notes.read_text().split("\n")[:-1]]
        return [row for row in rows if run is None or row[0] == run["seed"]]

    def times_begun(self, run):
        return Counter(fold for _, fold, _ in self.begun(run))

    def workers_at_last_fold(self, run):
        return [pid for _, fold, pid in self.begun(run) if fold == run["folds"] - 1]

    def stored(self, run):
        query = f'SELECT "index" FROM benchmarks_fold WHERE entry_id = {run["id"]}'
        return {fold for (fold,) in self.site.rows(query)}

    def hold(self, **options):
        """A run with some folds `stored`, whose worker `pid` waits in the last one, in no transaction."""
        run = self.launch(order="wait", **options)
        [pid] = self.site.wait(lambda: self.workers_at_last_fold(run))
        self.site.wait(
            lambda: len(self.site.rows(f"SELECT id FROM jobs_job WHERE entry_id = {run['id']}")) == 1
        )
        stored = self.stored(run)
        assert stored
        return run | {"pid": pid, "stored": stored, "times": self.times_begun(run)}

    def occupy(self):
        """Hold a run on each of the site's training workers."""
        return [self.hold() for _ in range(self.site.workers)]

    def let_go(self, run):
        (self.orders / str(run["seed"])).unlink(missing_ok=True)

    def ended(self, run):
        return self.site.ended(self.client, run)

    @contextmanager
    def another_machine(self, workers=1, **env):
        """A second supervisor. In production it shares no folder with the first but that of the files."""
        site, data = self.site, self.site.data
        if site.postgresql:
            data = Path(mkdtemp(dir=site.folder))
            (data / "files").symlink_to(self.files)
        with (site.folder / "other-machine.log").open("w") as log:
            process = subprocess.Popen(
                [site.program, "work", "--training", str(workers), "--imports", "0"],
                env=site.env | {"ADLBENCH_DATA_DIR": str(data)} | env,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(60)

    def check_undisturbed(self, *runs, lost=0):
        """They end with the library's scores, and only what `lost` attempts had not stored is redone."""
        for run in runs:
            self.let_go(run)
        for run in runs:
            entry, probed = self.ended(run), run["model"] == "probe"
            assert (entry["status"], entry["error"], entry["folds_done"]) == ("done", "", entry["folds"])
            expected = adlbench.evaluate(self.recording, "hmm" if probed else run["model"], "changepoint")
            assert entry["metrics"] == expected.metrics
            if "stored" in run:
                again = self.times_begun(run) - run["times"]
                assert not again.keys() & run["stored"]
                assert again[run["folds"] - 1] == lost

    def prediction_files(self):
        """Those that are there, and those that rows record."""
        found = {str(path.relative_to(self.files)) for path in self.files.glob("datasets/*/entries/*/*")}
        return found, {name for (name,) in self.site.rows("SELECT predictions_file FROM benchmarks_fold")}

    def check_no_stray_files(self):
        """An attempt that lost its job deletes its file just after, so that may take a moment."""
        self.site.wait(lambda: eq(*self.prediction_files()), 60)
        keys = {str(key).replace("-", "") for (key,) in self.site.rows("SELECT key FROM datasets_dataset")}
        folders = self.files / "datasets"
        self.site.wait(lambda: {path.name.replace("-", "") for path in folders.iterdir()} == keys, 60)


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def descendants(pid):
    return [each for child in children(pid) for each in [child, *descendants(child)]]


def workers(site, clause=""):
    """The living ones of the site's own supervisor: the table also has rows of the dead."""
    own = children(site.process.pid)
    return [pid for (pid,) in site.rows(f"SELECT pid FROM jobs_worker {clause}") if pid in own and alive(pid)]


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def web_server(site):
    """Gunicorn's first process, which leads a process group."""
    for pid in children(site.process.pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            if b"web_server" in Path(f"/proc/{pid}/cmdline").read_bytes():
                return pid
    return None
