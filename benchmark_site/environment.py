"""Settings from environment variables."""

import environ

from adlbench.errors import InputError

env = environ.Env()


def whole_number(name: str, default: int) -> int:
    given = env.str(name, "").strip() or str(default)
    if not given.isdecimal():
        raise InputError(f"{name} must be a whole number, not {given!r}")
    return int(given)
