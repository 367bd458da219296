"""Celery's filesystem broker, made quick and safe for several processes.

Kombu's own lets a reader take a message, or a routing table, that is only half written, and it polls.
Here a message appears by renaming, routes stay in memory, and a named pipe wakes a waiting worker.
"""

import os
import select
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from queue import Empty
from time import time_ns
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    supports_fanout = False  # which is all that routing tables on disk are for
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: Any, **options: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, f"{time_ns()}_{uuid4().hex}")
        draft.write_text(dumps(payload))
        draft.rename(f"{draft}.{queue}.msg")
        with suppress(BlockingIOError):  # a full pipe wakes them just as well
            os.write(self.connection.pipe(queue), b".")

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            with suppress(FileNotFoundError):  # of several readers, the one that deletes it has it
                text = path.read_text()
                path.unlink()
                return loads(text)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
    # Kombu declares these as None and sets them later.
    client: Any
    cycle: Any
    _callbacks: Any

    @cached_property
    def _pipes(self) -> dict[str, int]:
        return {}

    def pipe(self, queue: str) -> int:
        if queue not in self._pipes:
            path = Path(self.client.transport_options["data_folder_in"], f"{queue}.pipe")
            with suppress(FileExistsError):
                os.mkfifo(path, 0o600)
            self._pipes[queue] = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        return self._pipes[queue]

    def drain_events(self, connection: Any, timeout: float | None = None, **options: Any) -> None:
        """Deliver a message, or else wait for one and return, so that Celery's loop comes round at once."""
        pipes = [self.pipe(queue) for queue in self._callbacks]
        try:
            self.cycle.get(self._deliver, timeout=timeout)
        except Empty:
            for pipe in select.select(pipes, [], [], timeout)[0]:
                with suppress(BlockingIOError):  # another worker was quicker
                    os.read(pipe, 1)

    def close_connection(self, connection: Any) -> None:
        super().close_connection(connection)
        while self._pipes:
            os.close(self._pipes.popitem()[1])
