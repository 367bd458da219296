"""Two web processes on one PostgreSQL and one Redis."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count, cycle

import httpx
import psycopg
import pytest

from benchmark_site.accounts.tokens import digest
from tests.live import Site
from tests.services import own_postgresql, own_redis, wait_for
from tests.web import PASSWORD, web_servers

RATE = 30


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        site = Site(
            tmp_path_factory.mktemp("site"),
            env={"ADLBENCH_REQUESTS_PER_MINUTE": str(RATE), "ADLBENCH_USER_JOBS": "3"},
            redis=stack.enter_context(own_redis()),
            postgresql=stack.enter_context(own_postgresql()),
        )
        site.urls = stack.enter_context(web_servers(site, 2))
        site.http = stack.enter_context(_client())
        yield site


def _client():
    return httpx.Client(headers={"Connection": "close"}, timeout=60, trust_env=False)


def account(site, name, storage_mb=None, jobs=None):
    """The headers of a new user, who has Ada's password."""
    with psycopg.connect(site.postgresql.url) as database:
        database.execute(
            """WITH new AS (
                INSERT INTO accounts_user (username, storage_limit_mb, job_limit, password, is_active,
                    is_staff, is_superuser, first_name, last_name, email, unconfirmed_email, date_joined)
                SELECT %s, %s, %s, password, true, false, false, '', '', '', '', now()
                FROM accounts_user WHERE username = 'ada' RETURNING id)
            INSERT INTO accounts_token (owner_id, name, digest, created_at)
            SELECT id, '', %s, now() FROM new""",
            [name, storage_mb, jobs, digest(name)],
        )
    return {"Authorization": f"Bearer {name}"}


def at_once(site, path, times, **options):
    """The statuses of as many equal POSTs, half to each process."""

    def post(number):
        return site.http.post(f"{site.urls[number % 2]}/api/v1/{path}", **options).status_code

    with ThreadPoolExecutor(times) as pool:
        return Counter(pool.map(post, range(times)))


def sign_in(url, name, password):
    with _client() as browser:
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get(f"{url}/accounts/login/").text)[1]
        form = {"login": name, "password": password, "csrfmiddlewaretoken": token}
        return browser.post(f"{url}/accounts/login/", data=form)


@pytest.mark.parametrize("limits", [{}, {"storage_mb": 1, "jobs": 100}], ids=["jobs", "storage"])
def test_parallel_uploads_get_no_further_than_one_after_another(site, limits):
    headers, before = account(site, f"uploader{len(limits)}", **limits), len(_files(site))
    files = {"files": ("sensors.csv", b"0" * 300_000)}
    assert at_once(site, "uploads", 16, files=files, headers=headers) == {201: 3, 409: 13}
    usage = site.http.get(f"{site.urls[0]}/api/v1/usage", headers=headers).json()
    assert (usage["jobs"], usage["stored_bytes"], len(_files(site)) - before) == (3, 900_000, 3)


def _files(site):
    return [path for path in (site.data / "files").rglob("*") if path.is_file()]


def test_parallel_gateways_keep_just_what_was_acknowledged(site):
    headers = account(site, "landlord", storage_mb=1)
    events = [{"sensor": "door", "value": 1, "time": 1_717_200_000_000 + step} for step in range(4000)]

    def fill(number):
        homes = f"{site.urls[number % 2]}/api/v1/homes"
        home = site.http.post(homes, json={"name": f"Flat {number}", "zone": "UTC"}, headers=headers).json()
        return site.http.post(f"{homes}/{home['id']}/events", json={"events": events}, headers=headers)

    with ThreadPoolExecutor(5) as pool:
        assert Counter(each.status_code for each in pool.map(fill, range(5))) == {200: 2, 409: 3}
    assert site.rows("SELECT count(*) FROM live_event") == [(8000,)]


def test_the_processes_share_the_rate_limit(site):
    def limited(name):
        """Neither process alone gets more requests than the limit allows."""
        headers = account(site, name)
        answers = [site.http.get(f"{url}/api/v1/tokens", headers=headers) for url in site.urls * RATE]
        return 429 in {answer.status_code for answer in answers}

    # A minute's edge may halve a burst, or Redis may be slow enough to be given up for a while.
    names = (f"hasty{number}" for number in count())
    assert wait_for(lambda: limited(next(names)))


def test_wrong_passwords_count_across_processes_and_without_redis(site):
    headers, urls = account(site, "bob"), cycle(site.urls)

    def shut_out(name):
        account(site, name)
        for _ in range(5):
            sign_in(next(urls), name, "a guess")
        return all("Too many wrong" in sign_in(url, name, PASSWORD).text for url in site.urls)

    # Again if Redis was slow enough to be given up, but too seldom to meet the limit by address.
    assert any(shut_out(f"guessed{number}") for number in range(4))

    site.redis.stop()
    try:
        assert sign_in(site.urls[0], "bob", PASSWORD).status_code == 302
        assert site.http.get(f"{site.urls[0]}/api/v1/usage", headers=headers).status_code == 200
        for _ in range(5):
            assert "not correct" in sign_in(site.urls[0], "bob", "a guess").text
        assert "Too many wrong" in sign_in(site.urls[0], "bob", PASSWORD).text
    finally:
        site.redis.start()
