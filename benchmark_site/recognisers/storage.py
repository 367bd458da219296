"""Fits in Django's file storage.

A fit is a pickle that our own worker wrote. It is loaded only if it has the SHA-256 that the worker put in
the database, and was written by the code that is running now.
"""

import pickle
import sys
import zlib
from functools import lru_cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import cloudpickle
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

import adlbench
from adlbench.recogniser import Recogniser
from benchmark_site.recognisers.models import FittedModel

LIBRARIES = (
    "adlbench",
    "cloudpickle",
    "numpy",
    "pydantic",
    "python-crfsuite",
    "scikit-learn",
    "scipy",
    "sklearn-crfsuite",
)
# What a fit is made of. A model's version rises with its predictions, but its attributes can change without.
SOURCES = ("models/**/*.py", "method.py", "protocols/protocol.py", "recogniser.py", "recording.py")
MOST_LOADED = 8


class Unusable(Exception):
    """Why a stored fit cannot be loaded."""


def _versions() -> str:
    digest = sha256(repr([sys.version_info[:2], *map(version, LIBRARIES)]).encode())
    for pattern in SOURCES:
        for path in sorted(Path(adlbench.__file__).parent.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()


VERSIONS = _versions()  # at import, since an upgrade changes the files under a running process


def save(name: str, recogniser: Recogniser) -> dict[str, str]:
    """The fields of FittedModel that describe the file. Models hold closures, which `pickle` refuses."""
    content = zlib.compress(cloudpickle.dumps(recogniser), 1)  # a forest is mostly zeros
    file = default_storage.save(name, ContentFile(content))
    return {"file": file, "sha256": sha256(content).hexdigest(), "versions": VERSIONS}


def load(fitted: FittedModel) -> Recogniser:
    if fitted.versions != VERSIONS:
        raise Unusable("the site's software has changed")
    return _load(fitted.file, fitted.sha256)


@lru_cache(maxsize=MOST_LOADED)
def _load(name: str, digest: str) -> Recogniser:
    try:
        with default_storage.open(name) as file:
            content = file.read()
    except FileNotFoundError:
        raise Unusable("its file was missing") from None
    if sha256(content).hexdigest() != digest:
        raise Unusable("its file was damaged")
    try:
        return pickle.loads(zlib.decompress(content))
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        raise Unusable("a package that it needs has changed") from error
