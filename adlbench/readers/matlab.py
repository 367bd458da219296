"""MATLAB files, opened safely.

SciPy's compiled reader trusts the file: an unknown data type or deep nesting crashes the process, and a
false size allocates gigabytes. So it is given only files whose whole structure has been checked here.
"""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any

from adlbench.errors import InputError
from adlbench.readers import limits
from adlbench.readers.source import Source

_HEADER = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _CHAR = 1, 2, 3, 4
_NUMERIC = range(6, 16)
_COMPLEX = 0x800


def is_matlab(source: Source) -> bool:
    return source.head.startswith(b"MATLAB ") and source.head[126:_HEADER] in (b"IM", b"MI")


def load(source: Source) -> dict[str, Any]:
    from scipy.io import loadmat

    if source.head[124:_HEADER] != b"\x00\x01IM":
        raise InputError("this kind of MATLAB file cannot be read; save it with the option -v7", source.name)
    limits.MAT_BYTES.check(source.size, source.name)
    try:
        checked = _Checker(source.name).unpack(source.read())
        with warnings.catch_warnings(action="error"):
            return loadmat(checked)
    except InputError:
        raise
    except Exception as error:  # SciPy has no error type of its own for bad content
        raise InputError(f"the MATLAB file is damaged: {error}", source.name) from error


def _elements(data: memoryview, padded: bool = True) -> Iterator[tuple[int, memoryview]]:
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        if kind >> 16:  # up to four bytes are packed into the tag
            _require(kind >> 16 <= 4 and kind & 0xFFFF in _PLAIN_TYPES)
            yield kind & 0xFFFF, data[at + 4 : at + 4 + (kind >> 16)]
            at += 8
        else:
            _require(at + 8 + size <= len(data))
            yield kind, data[at + 8 : at + 8 + size]
            at += 8 + size + (-size % 8 if padded else 0)
    _require(at == len(data))


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("its parts do not fit together")


class _Checker:
    def __init__(self, file: str) -> None:
        self.file, self.arrays = file, 0

    def unpack(self, data: bytes) -> io.BytesIO:
        """The same file without compression."""
        plain = io.BytesIO()
        plain.write(data[:_HEADER])
        for kind, body in _elements(memoryview(data)[_HEADER:], padded=False):
            if kind == _COMPRESSED:
                inflater = zlib.decompressobj()
                inflated = inflater.decompress(body, limits.MAT_BYTES.most + 1)
                limits.MAT_BYTES.check(plain.tell() + len(inflated), self.file)
                _require(inflater.eof)
                [(kind, body)] = _elements(memoryview(inflated))
            self.check(kind, body, 1)
            plain.write(struct.pack("<II", kind, len(body)))
            plain.write(body)
        plain.seek(0)
        return plain

    def check(self, kind: int, body: memoryview, depth: int) -> None:
        self.arrays += 1
        limits.MAT_ARRAYS.check(self.arrays, self.file)
        limits.MAT_NESTING.check(depth, self.file)
        _require(kind == _MATRIX)
        if not body:
            return
        elements = _elements(body)

        def plain() -> memoryview:
            kind, data = next(elements, (0, body))
            _require(kind in _PLAIN_TYPES)
            return data

        (flags, _), shape, _ = struct.unpack("<II", plain()), plain().cast("i"), plain()
        _require(2 <= len(shape) <= 32 and min(shape) >= 0)
        _require(math.prod(max(side, 1) for side in shape) <= max(len(body), 1024))
        category, children = flags & 0xFF, math.prod(shape)
        if category == _CHAR or category in _NUMERIC:
            children = 0
            for _ in range(2 if flags & _COMPLEX and category != _CHAR else 1):
                plain()
        elif category in (_STRUCT, _OBJECT):
            if category == _OBJECT:
                plain()
            (name_length,) = struct.unpack("<i", plain())
            _require(name_length > 0)
            fields = len(plain()) // name_length
            _require(fields <= 1024)
            children *= fields
        elif category != _CELL:
            raise InputError("holds a kind of MATLAB value that no supported data set uses", self.file)
        for child in elements:
            children -= 1
            self.check(*child, depth + 1)
        _require(children == 0)
