"""The folder that holds an embedded site's database, files, broker and secret key."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def data_folder() -> Path:
    folder = Path(os.environ.get("ADLBENCH_DATA_DIR") or "~/.adlbench").expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def generated_secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # A link appears whole and only once, so processes that start together agree on the key.
        with NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()
