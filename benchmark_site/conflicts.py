"""The site's own kind of refusal."""

from adlbench.errors import InputError


class Conflict(InputError):
    """The request is well made, but the thing is in no state for it."""


class Unavailable(Conflict):
    """The site itself is in no state for it, so the same request may work later."""
