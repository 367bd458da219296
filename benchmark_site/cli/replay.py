def replay() -> None:
    """Play a recording into a live home."""
