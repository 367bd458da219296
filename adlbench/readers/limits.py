"""How much one import may hold. Every limit lies well above the largest public recordings."""

from typing import NamedTuple

from adlbench.errors import InputError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, amount: int, file: str | None = None) -> None:
        if amount > self.most:
            raise InputError(f"too large: the limit is {self.most:,} {self.what}, and this has more", file)


FILE_BYTES = Limit(2 * 2**30, "bytes in a file")
UNPACKED_BYTES = Limit(4 * 2**30, "bytes in all, once unpacked")
FILES = Limit(10_000, "files")
NESTING = Limit(3, "levels of zips within zips")
LINES = Limit(50_000_000, "lines in a file")
CELLS = Limit(250_000_000, "rows times columns in a table")
MAT_BYTES = Limit(256 * 2**20, "unpacked bytes in a MATLAB file")
MAT_ARRAYS = Limit(100_000, "arrays in a MATLAB file")
MAT_NESTING = Limit(16, "levels of arrays within arrays")
SENSORS = Limit(5_000, "sensors")
ACTIVITIES = Limit(250, "activities")
LABEL_TEXTS = Limit(20_000, "different labels in a file")
HOMES = Limit(500, "homes in a folder")
NAME_LENGTH = Limit(200, "characters in a name")
DAYS = Limit(7_305, "days from the first row to the last")
