"""Files in SeaweedFS: a site behind a TLS proxy whose services share no folder, then the storage alone."""

import io
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import httpx
import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile

import adlbench
from benchmark_site.s3 import Bucket
from tests.deployment.stack import stack_up
from tests.homes import csv_files, write_csv_files
from tests.services import free_port, own_s3


@pytest.fixture(scope="module")
def store():
    with own_s3() as running:
        yield running


def bucket_in(store, key="writer", **options):
    given = {"bucket_name": "adlbench", "endpoint_url": store.url, "region_name": "us-east-1"}
    return Bucket(access_key=key, secret_key=f"{key}-secret", **given | options)


@pytest.fixture
def bucket(store):
    bucket = bucket_in(store)
    yield bucket
    for key in store.files():
        bucket.delete(key)


@pytest.mark.usefixtures("bucket")
def test_services_that_share_only_the_database_redis_and_the_bucket_do_everything(store, tmp_path):
    home = adlbench.simulate(days=3, sensors=8, activities=4)
    files, variables = csv_files(home), store.env | {"ADLBENCH_URL": "https://adl.example.org"}
    with stack_up(tmp_path, variables, own_volumes=True) as stack:
        client = stack.client("owner")
        client.headers.update({"Host": "adl.example.org", "X-Forwarded-Proto": "https"})
        client.headers["X-Forwarded-For"] = "192.0.2.7"

        def get(path):
            return client.get(path).raise_for_status()

        def done(path):
            stack.wait(lambda: get(path).json()["status"] not in ("queued", "running"))
            assert get(path).json()["status"] == "done"

        [dataset] = stack.upload(client, files)["datasets"]
        path, board = f"datasets/{dataset['id']}", dataset["benchmarks"][0]["id"]
        [entry] = client.post(
            f"benchmarks/{board}/runs", json={"models": ["hmm"], "representations": ["last"]}
        ).json()
        expected = adlbench.evaluate(adlbench.read(write_csv_files(home, tmp_path / "home")), "hmm", "last")
        assert stack.ended(client, entry)["metrics"] == expected.metrics

        model = client.post(f"entries/{entry['id']}/use").json()["id"]
        labelling = client.post(f"models/{model}/labellings", json={"dataset_id": dataset["id"]}).json()["id"]
        done(f"labellings/{labelling}")
        assert len(get(f"labellings/{labelling}/intervals.csv").text.splitlines()) > 3

        client.patch(path, json={"visibility": "public"}).raise_for_status()
        for page in (path, f"entries/{entry['id']}"):
            get(f"{stack.url}/{page}/")
            get(f"{page}/timeline")
        get(f"entries/{entry['id']}/episodes?true=idle&predicted=idle")
        assert "intervals.parquet" in ZipFile(io.BytesIO(get(f"{path}/parquet.zip").content)).namelist()
        original = ZipFile(io.BytesIO(get(f"{path}/original").content))
        assert {name: original.read(name).decode() for name in original.namelist()} == files

        [(simulated,)] = stack.rows("SELECT key FROM datasets_dataset WHERE site_key = 'simulated'")
        client.delete(f"models/{model}").raise_for_status()
        client.delete(path).raise_for_status()
        assert [key for key in store.files() if not key.startswith(f"datasets/{simulated}/")] == []
        assert list(tmp_path.glob("data-of-*/files")) == []
        assert "192.0.2.7 DELETE /api/v1/datasets/" in stack.said("site")
        assert "Traceback" not in stack.output


def test_a_file_is_private_untyped_and_never_overwritten(bucket, store):
    assert bucket.save("a/page", SimpleUploadedFile("page.html", b"first", "text/html")) == "a/page"
    assert bucket.save("a/page", ContentFile(b"second")) != "a/page"
    assert bucket.open("a/page").read() == b"first"
    assert (
        store.client.head_object(Bucket="adlbench", Key="a/page")["ContentType"] == "application/octet-stream"
    )
    assert httpx.get(f"{store.url}/adlbench/a/page", trust_env=False).status_code == 403
    with pytest.raises(ValueError, match="no URL"):
        bucket.url("a/page")


def test_deleting_a_folder_spares_those_whose_names_begin_alike(bucket, store):
    for name in ("entries/1/a", "entries/1/deep/b", "entries/10/a"):
        bucket.save(name, ContentFile(b""))
    assert bucket.listdir("entries/1") == (["deep"], ["a"])
    bucket.delete_folder("entries/1")
    bucket.delete_folder("entries/2")
    assert store.files() == ["entries/10/a"]
    assert bucket.open("entries/10/a").read() == b""


def test_a_kept_copy_is_shared_by_readers_but_does_not_outlast_its_file(bucket):
    name = bucket.save("a/overview.bin", ContentFile(b"0123456789"))
    first, second = bucket.open(name), bucket.open(name)
    assert (first.read(4), second.read(), first.read()) == (b"0123", b"0123456789", b"456789")
    assert first.fileno() == second.fileno()
    bucket.delete(name)
    with pytest.raises(FileNotFoundError):
        bucket.open(name)
    bucket.save(name, ContentFile(b"new"))
    assert bucket.open(name).read() == b"new"


def test_failures_are_os_errors_that_name_the_cause_and_no_address(store):
    def save(bucket):
        bucket.save("none", ContentFile(b"a"))

    closed = bucket_in(store, endpoint_url=f"http://127.0.0.1:{free_port()}")
    cases = [
        (bucket_in(store), lambda bucket: bucket.open("none"), "NoSuchKey"),
        (bucket_in(store, bucket_name="other"), Bucket.check_bucket, "NoSuchBucket"),
        (bucket_in(store, "reader"), save, "AccessDenied"),
        (bucket_in(store, "reader"), lambda bucket: bucket.delete("none"), "AccessDenied"),
        (closed, save, "EndpointConnectionError"),
        (closed, lambda bucket: bucket.open("none"), "EndpointConnectionError"),
        (closed, lambda bucket: bucket.listdir("a"), "EndpointConnectionError"),
        (closed, lambda bucket: bucket.delete_folder("a"), "EndpointConnectionError"),
    ]
    with ThreadPoolExecutor(len(cases)) as pool:  # each waits between its tries
        errors = [pool.submit(act, bucket) for bucket, act, _ in cases]
    for error, (*_, cause) in zip((each.exception() for each in errors), cases, strict=True):
        assert type(error) is (FileNotFoundError if cause == "NoSuchKey" else OSError)
        assert error.strerror.endswith(cause)
        assert "127.0.0.1" not in error.strerror
