"""The site's own kind of refusal."""

from adlbench.errors import InputError


class Conflict(InputError):
    """The request is well made, but the thing is in no state for it."""
