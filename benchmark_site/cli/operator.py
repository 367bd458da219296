def admin() -> None:
    """Make an operator."""
