def predict() -> None:
    """Label a recording."""
