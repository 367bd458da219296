"""An ADLBench site, from Python. See docs/rest.md for a Board, and docs/guide/live-homes.md for a Gateway.

board = Board("http://127.0.0.1:8000", 1)
print(board.submit("My model", "predictions.csv")["metrics"])
"""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

import httpx

from adlbench.errors import ADLBenchError, InputError

if TYPE_CHECKING:
    import polars as pl

TOKEN_VARIABLE = "ADLBENCH_TOKEN"
PAUSES = (0.5, 1, 2, 4)  # seconds before each further attempt
OUTAGE_PAUSES = (10,) * 60
LONGEST_PAUSE = 60  # a limit that lasts longer, such as a day's quota, is reported instead
_PASSING = (429, 502, 503, 504)


class Refused(InputError):
    """The site would not do it, and says why."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status, self.args = status, (message, status)


class _Client:
    """The routes of one thing on a site. Requests that fail for a passing reason are sent again."""

    def __init__(self, site: str, path: str, token: str | None, timeout: float) -> None:
        if not site.lower().startswith(("http://", "https://")):
            raise InputError(f"the site's address must begin with http:// or https://, and {site!r} does not")
        token = (token or os.environ.get(TOKEN_VARIABLE, "")).strip()
        if not (token.isascii() and token.isprintable()):
            raise InputError("the token has characters that no token has; copy it again")
        self.site, self.timeout, self._path = site.rstrip("/"), timeout, path
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def _pauses(self) -> tuple[float, ...]:
        return PAUSES

    def _send(self, method: str, url: str, **options: Any) -> httpx.Response:
        return httpx.request(method, url, **options)

    def _request(self, method: str, path: str, headers: dict[str, str], **content: Any) -> httpx.Response:
        url, pauses = f"{self.site}/api/v1/{self._path}/{path}", iter(self._pauses())
        while True:
            pause = next(pauses, None)
            try:
                response = self._send(
                    method, url, headers=self._headers | headers, timeout=self.timeout, **content
                )
            except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError) as error:
                raise InputError(f"the request cannot be sent: {error}") from error
            except httpx.TransportError as error:
                if pause is None:
                    raise ADLBenchError(f"there is no answer from {self.site}: {error}") from error
                time.sleep(pause)
                continue
            if response.is_success:
                return response
            asked = response.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else 0
            if pause is None or response.status_code not in _PASSING or wait > LONGEST_PAUSE:
                raise _failure(response)
            time.sleep(max(pause, wait))


class Board(_Client):
    """The token is taken from ADLBENCH_TOKEN unless it is given. Reading a public board needs none."""

    def __init__(self, site: str, benchmark: int, token: str | None = None, timeout: float = 300) -> None:
        super().__init__(site, f"benchmarks/{benchmark}", token, timeout)
        self.benchmark = benchmark

    def template(self) -> "pl.DataFrame":
        """`time` and an empty `activity`, for each slice to predict."""
        return self._table("template")

    def slices(self) -> "pl.DataFrame":
        """Each slice's `time`, `day`, `sequence`, `tag`, testing `fold` and, unless hidden, `activity`."""
        return self._table("slices")

    def folds(self) -> "pl.DataFrame":
        """Rows of `fold`, `day` and `role`, which is train or test."""
        return self._table("folds")

    def features(self, representation: str = "changepoint") -> "pl.DataFrame":
        """Each slice's `time` and features, in the order of `slices`."""
        return self._table("features", representation=representation)

    def submit(
        self,
        name: str,
        predictions: Any,
        *,
        description: str = "",
        paper_url: str = "",
        code_url: str = "",
        online: bool = False,
        key: str | None = None,
    ) -> dict[str, Any]:
        """Send a file's path, or a Polars or pandas table, and return the entry with its `metrics`.

        All attempts share an idempotency key, so they make one entry. Give `key` to extend that to a restart.
        """
        if not self._headers:
            raise InputError(f"submitting needs a token; make one on the site and put it in {TOKEN_VARIABLE}")
        fields = {"name": name, "description": description, "paper_url": paper_url, "code_url": code_url}
        return self._request(
            "POST",
            "submissions",
            {"Idempotency-Key": key or str(uuid4())},
            data=fields | {"online": online},
            files={"file": _as_file(predictions)},
        ).json()

    def _table(self, name: str, **query: str) -> "pl.DataFrame":
        import polars as pl

        return pl.read_parquet(self._request("GET", f"{name}.parquet", {}, params=query).content)


class Gateway(_Client):
    """Posts to a live home. A batch that is sent twice is stored once, so every failure can be retried."""

    def __init__(self, site: str, home: int, token: str | None = None, timeout: float = 60) -> None:
        super().__init__(site, f"homes/{home}", token, timeout)
        if not self._headers:
            raise InputError(
                f"posting needs the home's gateway token; give it, or put it in {TOKEN_VARIABLE}"
            )
        self._connection, self._answered = httpx.Client(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def _pauses(self) -> tuple[float, ...]:
        """A site that has answered before is waited for through a restart; a wrong address fails soon."""
        return PAUSES + OUTAGE_PAUSES if self._answered else PAUSES

    def _send(self, method: str, url: str, **options: Any) -> httpx.Response:
        response = self._connection.request(method, url, **options)
        self._answered |= response.is_success
        return response

    def clock(self) -> dict[str, Any]:
        """The home's `zone`, and the site's time `now` in milliseconds."""
        return self._request("GET", "clock", {}).json()

    def post(
        self, events: list[dict[str, Any]], since: int | str | None = None, until: int | str | None = None
    ) -> dict[str, Any]:
        """Each has `sensor`, `value` and `time`. Returns how many were `stored`, `repeated` and `refused`."""
        batch = {"events": events, "since": since, "until": until}
        return self._request("POST", "events", {}, json=batch).json()

    def annotate(self, annotations: list[dict[str, Any]]) -> None:
        """Each has `activity`, `start` and `end`."""
        self._request("POST", "annotations", {}, json={"annotations": annotations})


def _as_file(predictions: Any) -> tuple[str, bytes]:
    if isinstance(predictions, str | os.PathLike):
        path = Path(predictions)
        try:
            return path.name, path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", str(path)) from error
    if hasattr(predictions, "write_csv"):
        return "predictions.csv", predictions.write_csv().encode()
    if hasattr(predictions, "to_csv"):
        # A named index is data, such as the time.
        return "predictions.csv", predictions.to_csv(index=any(predictions.index.names)).encode()
    raise InputError("predictions are a file's path, or a Polars or pandas table with time and activity")


def _failure(response: httpx.Response) -> ADLBenchError:
    try:
        message = response.json()["error"]["message"]
    except (ValueError, KeyError, TypeError):
        # A proxy or another site has answered.
        moved = f", and points to {response.headers['Location']}" if response.has_redirect_location else ""
        message = f"{response.url} answered {response.status_code} {response.reason_phrase}{moved}"
    return Refused(message, response.status_code) if response.is_client_error else ADLBenchError(message)
