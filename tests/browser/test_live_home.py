"""A live home on a real site: from a phone, and through a kill."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

import httpx
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import adlbench
from adlbench.client import Gateway
from tests.browser.steps import sign_up
from tests.homes import write_csv_files


def check(page):
    faults = Axe().run(page).response["violations"]
    assert not [(f["id"], f["nodes"][0]["target"]) for f in faults if f["impact"] in ("serious", "critical")]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_home_is_connected_watched_annotated_and_made_a_dataset_on_a_phone(page, site, tmp_path):
    [(entry,)] = site.wait(lambda: site.rows("SELECT id FROM benchmarks_entry WHERE status = 'done' LIMIT 1"))
    page.set_viewport_size({"width": 375, "height": 700})
    sign_up(page)
    page.get_by_role("link", name="Live", exact=True).click()
    expect(page.get_by_role("link", name="Add a home")).to_be_visible()
    page.goto(f"/live/new/?entry={entry}")
    page.get_by_label("Name").fill("Flat")
    page.get_by_label("Time zone").select_option(
        f"Etc/GMT{datetime.now(UTC).hour - 12:+}".replace("+0", "")
    )  # noon
    page.get_by_role("button", name="Add the home").click()
    token = page.locator("#secret").inner_text()
    check(page)
    page.get_by_role("link", name="Open the home").click()
    expect(page.locator("#activity")).to_have_text("unknown")
    home = page.url.split("/")[-2]

    expect(page.locator(".window")).to_contain_text("00:00")
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".window")).to_contain_text("06:00 to 18:00")
    files = write_csv_files(adlbench.simulate(days=2), tmp_path / "flat")
    command = [site.program, "replay", files, "--site", site.url, "--home", home, "--token", token]
    played = subprocess.check_output([*command, "--speed", "max", "--annotations"], text=True, timeout=120)
    assert "events stored, 0 there already" in played
    with Gateway(site.url, home, token) as gateway:
        gateway.post([{"sensor": "Cat flap", "value": True}])
    expect(page.locator("#odds")).to_contain_text("probable")
    expect(page.locator("#unknown-sensors")).to_contain_text("Cat flap")
    expect(page.locator(".window")).to_contain_text("06:00 to 18:00")
    expect(page.get_by_role("button", name="Zoom in")).to_be_focused()

    # Two taps 0.3 s apart, of which the second meets Stop. Their times are set, since a machine may be slow.
    tap = """(button, at) => button.form.dispatchEvent(Object.defineProperty(
        new SubmitEvent("submit", { bubbles: true, cancelable: true }), "timeStamp", { value: at }))"""
    page.get_by_role("button", name="Start Sleep").evaluate(tap, -9000)
    stop = page.get_by_role("button", name="Stop Sleep")
    assert stop.bounding_box()["height"] >= 48
    stop.evaluate(tap, -8700)
    page.get_by_role("button", name="Start Watch TV").click()  # requests go in order
    expect(page.locator("#noted td", has_text="running")).to_have_count(2)
    expect(page.locator(".legend")).to_contain_text("Watch TV")
    page.emulate_media(color_scheme="dark")
    check(page)
    stop.click()
    expect(page.locator("#noted td", has_text="running")).to_have_count(1)
    page.get_by_role("button", name="Delete Watch TV").click()
    expect(page.get_by_role("button", name="Start Watch TV")).to_be_visible()
    page.emulate_media(color_scheme="light")
    check(page)

    page.get_by_role("button", name="Take a snapshot").click()
    expect(page.get_by_text("Read and stored")).to_be_visible()


def test_no_acknowledged_event_is_lost_when_the_site_is_killed(site):
    with site.client("ann") as ann:
        home = ann.post("homes", json={"name": "Flat", "zone": "UTC"}).json()
    acknowledged, numbers = [], count(1_717_200_000)

    def keep_posting():
        with site.client() as gateway, suppress(httpx.TransportError):
            gateway.headers["Authorization"] = f"Bearer {home['token']}"
            for time in numbers:
                events = [{"sensor": f"Kill {n}", "value": 1, "time": time} for n in range(5)]
                if gateway.post(f"homes/{home['id']}/events", json={"events": events}).is_success:
                    acknowledged.append(1000 * time)

    with ThreadPoolExecutor(3) as pool:
        gateways = [pool.submit(keep_posting) for _ in range(3)]
        try:
            site.wait(lambda: len(acknowledged) >= 30)
        finally:
            assert site.stop(signal.SIGKILL) == -signal.SIGKILL
    for each in gateways:
        each.result()
    kept = dict(
        site.rows(
            "SELECT time, count(*) FROM live_event e JOIN live_livesensor s ON s.id = e.sensor_id "
            f"WHERE s.home_id = {home['id']} GROUP BY time"
        )
    )
    assert set(acknowledged) <= kept.keys()
    assert set(kept.values()) == {5}  # and no batch is there in part
    site.start()
    with site.client("ann") as ann:
        assert ann.get(f"homes/{home['id']}/events?day=2024-06-01").json()["count"] == 5 * len(kept)
