"""Users' text on its way into the database."""

from adlbench.errors import InputError


def clean_text(text: str, what: str, limit: int) -> str:
    """PostgreSQL cannot store a NUL, and no database a lone surrogate."""
    if len(text) > limit:
        raise InputError(f"{what} has {len(text):,} characters; the limit is {limit:,}.")
    return text.replace("\0", "").encode(errors="replace").decode().strip()


def clean_line(text: str, what: str, limit: int) -> str:
    return " ".join(clean_text(text, what, limit).split())
