"""The site's settings, kept away from the developer's own data folder."""

import os
import tempfile

_data_folder = tempfile.TemporaryDirectory(prefix="adlbench-tests-")
os.environ["ADLBENCH_DATA_DIR"] = _data_folder.name

from benchmark_site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
