"""A cache that all web processes share, as login throttling needs, and that outlasts Redis."""

import logging
from collections.abc import Callable
from time import monotonic
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

RETRY_AFTER = 5  # seconds, so that a silent Redis does not cost every request its time-outs

log = logging.getLogger(__name__)


def _or_in_memory(method: str) -> Callable[..., Any]:
    def call(self: "SharedCache", *args: Any, **options: Any) -> Any:
        if monotonic() >= SharedCache.down_until:
            try:
                return getattr(RedisCache, method)(self, *args, **options)
            except RedisError as error:
                log.warning("Redis failed, so each process counts requests and sign-ins alone: %s", error)
                SharedCache.down_until = monotonic() + RETRY_AFTER
        return getattr(self.memory, method)(*args, **options)

    return call


class SharedCache(RedisCache):
    """While Redis is down, people can still sign in and limits still hold, for each process."""

    down_until = 0.0

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, params)
        self.memory = LocMemCache(f"shared:{self.key_prefix}", {"OPTIONS": {"MAX_ENTRIES": 10_000}})

    add, get, set, touch, delete, has_key = map(
        _or_in_memory, ["add", "get", "set", "touch", "delete", "has_key"]
    )
    _incr = _or_in_memory("incr")

    def incr(self, key: Any, delta: int = 1, version: int | None = None) -> int:
        try:
            return self._incr(key, delta, version)
        except ValueError:  # Redis went or came back since the count was added
            return delta
