"""The errors that the engine raises on purpose. Their messages are written for users."""


class ADLBenchError(Exception):
    """Something that the user can put right; anything else is a bug."""


class InputError(ADLBenchError):
    """A file, option or parameter that cannot be used, with where it is."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.cause}" if place else self.cause


class TrainingError(ADLBenchError):
    """A model could not be fitted, so its fold must not be scored."""
