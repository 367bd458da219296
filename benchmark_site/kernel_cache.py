"""Keep Numba's cache of compiled kernels usable in a read-only install, and fresh after an upgrade.

Numba keeps a kernel in the __pycache__ beside its source. It uses no cache that it cannot write to, and
notices a change only in the kernel's own file, though it compiles in what that file imports.
"""

import atexit
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha1
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

import adlbench

ENGINE = Path(adlbench.__file__).parent
IMPORT = re.compile(r"^from adlbench\.([\w.]+) import", re.MULTILINE)


def prepare_kernel_cache() -> None:
    """Call it before Numba is imported. Child processes inherit the choice."""
    if os.environ.get("NUMBA_CACHE_DIR"):
        return
    if os.access(ENGINE, os.W_OK):
        for file in _stale(ENGINE):
            with suppress(OSError):  # another start was first, or this folder is another user's
                file.unlink()
    else:
        os.environ["NUMBA_CACHE_DIR"] = str(_writable_copy())


def _stale(engine: Path) -> Iterator[Path]:
    """Compiled files that are older than a module which their source imports."""
    changed: dict[Path, float] = {}
    for file in engine.rglob("*.nbc"):
        source = file.parent.parent / f"{file.name.partition('.')[0]}.py"
        with suppress(FileNotFoundError):
            if source not in changed:
                modules = (name.replace(".", "/") for name in IMPORT.findall(source.read_text("utf-8")))
                imported = [path for module in modules for path in engine.glob(f"{module}.py")]
                changed[source] = max((path.stat().st_mtime for path in imported), default=0)
            if file.stat().st_mtime < changed[source]:
                yield file


def _writable_copy() -> Path:
    """This release's own folder, which starts with what `adlbench compile` left in the install."""
    sources = b"".join(path.read_bytes() for path in sorted(ENGINE.rglob("*.py")))
    folder = _writable_folder() / sha1(bytes(ENGINE) + sources).hexdigest()[:16]
    if not folder.exists():
        draft, stale = Path(mkdtemp(dir=folder.parent)), set(_stale(ENGINE))
        for file in set(ENGINE.rglob("*.nb[ic]")) - stale:
            package = file.parent.parent
            place = draft / f"{package.name}_{sha1(bytes(package)).hexdigest()}"  # as Numba names it
            place.mkdir(exist_ok=True)
            shutil.copyfile(file, place / file.name)
        with suppress(OSError):  # another start was first
            draft.rename(folder)
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _writable_folder() -> Path:
    for parent in filter(None, [os.environ.get("ADLBENCH_DATA_DIR"), "~/.cache/adlbench"]):
        with suppress(OSError):
            folder = Path(os.path.expanduser(parent)).resolve() / "kernels"
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
            TemporaryFile(dir=folder).close()
            return folder
    # A new private one: the cache is code, so it must not be where another user could have put some.
    folder = Path(mkdtemp(prefix="adlbench-kernels-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
