import io
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

from adlbench import read


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Write {name: text or bytes} into a new folder called `home`."""

    def write(files):
        folder = tmp_path_factory.mktemp("files") / "home"
        folder.mkdir()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return write


@pytest.fixture(scope="session")
def load(write):
    return lambda files, **options: read(write(files), **options)


@pytest.fixture(scope="session")
def zipped():
    def zipped(files):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return packed.getvalue()

    return zipped


@pytest.fixture(scope="session")
def mat():
    """A made-up house in the layout of Kasteren's MATLAB files, with any variables replaced."""

    def mat(compress=False, **changes):
        day = 739_324.0  # 2024-03-13
        variables = {
            "ss": {"d": np.array([[day + 0.25, day + 0.5, 3, 1], [day + 0.5, day + 0.75, 7, 1]])},
            "as": {"d": np.array([[day + 0.25, day + 0.375, 2]])},
            "sensor_labels": np.array([[3, " kettle"], [7, "door"]], object),
            "activity_labels": np.array([["nap"], ["tea"]], object),
        }
        file = io.BytesIO()
        savemat(file, variables | changes, do_compression=compress)
        return b"MATLAB 5.0 MAT-file".ljust(116) + file.getvalue()[116:]

    return mat
