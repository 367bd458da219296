"""The site's settings, kept away from the developer's own data folder, database, Redis and bucket."""

import os
import tempfile

_data_folder = tempfile.TemporaryDirectory(prefix="adlbench-tests-")
for _name in list(os.environ):
    if _name.startswith(("ADLBENCH_", "REDIS_URL", "EMAIL_URL")) and not _name.startswith("ADLBENCH_TEST_"):
        del os.environ[_name]
os.environ["ADLBENCH_DATA_DIR"] = _data_folder.name
os.environ["DATABASE_URL"] = os.environ.get("ADLBENCH_TEST_DATABASE_URL", "")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

from benchmark_site.settings import *  # noqa: E402, F403

del os.environ["DATABASE_URL"]  # a command that a test runs has its own data folder
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
