"""Backups of a real, running site, restored by the real command."""

import json
import subprocess
import sys
import zipfile

import pytest

from tests import challenges
from tests.live import ADLBENCH, Site, live_site
from tests.services import own_postgresql, own_redis


def command(site, *arguments, **env):
    site.folder.mkdir(parents=True, exist_ok=True)
    return subprocess.run([ADLBENCH, *arguments], env=site.env | env, capture_output=True, text=True)


def succeed(site, *arguments):
    done = command(site, *arguments)
    assert (done.returncode, done.stderr) == (0, "")


def contents(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return {
        name: [json.loads(line) for line in data.splitlines()] if name.startswith("rows/") else data
        for name, data in members.items()
    }


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A backup of an embedded site with a shared challenge and a live home, and what that site answered."""
    folder = tmp_path_factory.mktemp("old")
    with live_site(folder, workers=1) as site:
        client = site.client("owner")
        parts = [("files", file) for file in challenges.files().items()]
        form = {"name": "Zoë’s “home”", "hide": f"{challenges.HIDDEN[0]}..2099-01-01"}
        upload = f"uploads/{client.post('uploads', data=form, files=parts).json()['id']}"
        [dataset] = site.wait(lambda: client.get(upload).json()["datasets"])
        at, board = f"datasets/{dataset['id']}", f"benchmarks/{dataset['benchmarks'][0]['id']}"
        [entry] = client.post(f"{board}/runs", json={"models": ["hmm"]}).json()
        client.patch(at, json={"visibility": "shared"}).raise_for_status()
        secret = client.post(f"{at}/link").json()["secret"]
        home = client.post("homes", json={"name": "Flat", "zone": "UTC"}).raise_for_status().json()
        events = {"events": [{"time": "2026-03-01T07:15:02.113Z", "sensor": "door", "value": "on"}]}
        client.post(f"homes/{home['id']}/events", json=events).raise_for_status()
        site.wait_until_idle()
        paths = [at, f"{at}/profile", f"{board}/leaderboard", f"entries/{entry['id']}/confusion"]
        paths += [
            f"homes/{home['id']}/events",
            "benchmarks/1/leaderboard",
            "entries/1/episodes?true=idle&predicted=idle",
        ]
        answers = {path: client.get(path).raise_for_status().json() for path in paths}
        succeed(site, "backup", folder / "site.zip")
    site.backup, site.answers, site.link, site.board, site.entry = (
        folder / "site.zip",
        answers,
        secret,
        board,
        entry,
    )
    return site


def test_an_embedded_site_moves_to_postgresql_whole_and_goes_on(old, tmp_path):
    with own_redis() as redis, own_postgresql() as postgresql:
        site = Site(tmp_path, workers=1, redis=redis, postgresql=postgresql)
        succeed(site, "restore", old.backup)
        succeed(site, "backup", tmp_path / "again.zip")
        assert contents(tmp_path / "again.zip") == contents(old.backup)
        site.tokens = old.tokens
        site.start()
        try:
            client = site.client("owner")
            assert {path: client.get(path).json() for path in old.answers} == old.answers
            assert site.client().get(f"{old.board}/leaderboard", headers={"Share-Link": old.link}).is_success
            [entry] = client.post(f"{old.board}/runs", json={"models": ["nb"]}).json()
            assert entry["id"] > old.entry["id"]
            assert site.ended(client, entry)["status"] == "done"
        finally:
            site.stop()


def test_a_refused_restore_leaves_the_site_empty_for_the_next(old, tmp_path):
    site, damaged = Site(tmp_path), tmp_path / "damaged.zip"
    with zipfile.ZipFile(old.backup) as archive:
        last = archive.getinfo("rows/sharing_link")
    data = bytearray(old.backup.read_bytes())
    data[last.header_offset + 30 + len(last.filename) + 20 + last.compress_size // 2] ^= 0xFF
    damaged.write_bytes(data)
    for path, env, cause in [
        (old.backup, {"ADLBENCH_SECRET_KEY": "new"}, "old key"),
        (damaged, {}, "damaged"),
    ]:
        refused = command(site, "restore", path, **env)
        assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
    assert not [path for path in (site.data / "files").rglob("*") if path.is_file()]
    succeed(site, "restore", old.backup)
    assert site.rows("SELECT count(*) FROM benchmarks_entry") == [(13,)]
    assert "holds a site already" in command(site, "restore", old.backup).stderr


def test_a_backup_from_before_a_migration_is_restored_and_migrated(old, tmp_path):
    back = [sys.executable, "-m", "django", "migrate", "admin", "0001", "--settings=benchmark_site.settings"]
    applied = "SELECT app, name FROM django_migrations ORDER BY app, name"
    now = old.rows(applied)
    subprocess.run(back, env=old.env, check=True, capture_output=True)
    succeed(old, "backup", tmp_path / "earlier.zip")
    site = Site(tmp_path)
    succeed(site, "restore", tmp_path / "earlier.zip")
    assert old.rows(applied) != now == site.rows(applied)
    assert site.rows("SELECT * FROM benchmarks_fold") == old.rows("SELECT * FROM benchmarks_fold")


def test_a_backup_never_replaces_a_file_and_only_its_owner_reads_it(old):
    before = old.backup.read_bytes()
    assert command(old, "backup", old.backup).returncode == 2
    assert (old.backup.read_bytes() == before, old.backup.stat().st_mode & 0o777) == (True, 0o600)
