"""With no environment set, this is the embedded site: SQLite and files in the data folder."""

import re
from importlib.util import find_spec
from pathlib import Path

from csp.constants import NONE, SELF, UNSAFE_INLINE
from django.http.request import split_domain_port

from adlbench.errors import InputError
from benchmark_site.accounts.settings import *  # noqa: F403
from benchmark_site.data_folder import data_folder, generated_secret_key
from benchmark_site.environment import env, whole_number
from benchmark_site.kernel_cache import prepare_kernel_cache
from benchmark_site.logs import hide_secrets

PACKAGE = Path(__file__).parent
DATA_DIR = data_folder()
prepare_kernel_cache()

DEBUG = env.bool("ADLBENCH_DEBUG", False)
SECRET_KEY = env.str("ADLBENCH_SECRET_KEY", "") or generated_secret_key(DATA_DIR)
REDIS_URL = env.str("REDIS_URL", "")
JOB_SECONDS = whole_number("ADLBENCH_JOB_SECONDS", 3600)  # the other time limits follow from it
WORKER_MEMORY_MB = whole_number("ADLBENCH_WORKER_MEMORY_MB", 0)  # 0: only the machine's own limit

SITE_URL = env.str("ADLBENCH_URL", "").lower().rstrip("/")
if SITE_URL and not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?", SITE_URL):
    raise InputError("ADLBENCH_URL must be a scheme and a host with no path, such as https://adl.example.org")
HTTPS = SITE_URL.startswith("https:")
PROXIES = whole_number("ADLBENCH_PROXIES", int(HTTPS))
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
if SITE_URL:
    ALLOWED_HOSTS = [split_domain_port(SITE_URL.partition("//")[2])[0]]
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
ALLOWED_HOSTS += env.list("ADLBENCH_HOSTS", default=[])
if HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = SITE_URL.partition("//")[2]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "benchmark_site.accounts",
    "benchmark_site.datasets",
    "benchmark_site.benchmarks",
    "benchmark_site.jobs",
    "benchmark_site.sharing",
    "benchmark_site.challenges",
    "benchmark_site.submissions",
    "benchmark_site.comparisons",
    "benchmark_site.mistakes",
    "benchmark_site.publishing",
    "benchmark_site.recognisers",
    "benchmark_site.live",
    "benchmark_site.operations",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "benchmark_site.health.answer_probes",
    "benchmark_site.proxy.find_client",
    "benchmark_site.logs.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "benchmark_site.api.errors.shape_errors",
    "benchmark_site.request_size.refuse_oversized_requests",
    "benchmark_site.api.limits.limit_rate",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "benchmark_site.sharing.links.hold_remembered_links",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "benchmark_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db()}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "adlbench.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # An immediate transaction waits for the write lock; a deferred one fails when it cannot upgrade to it.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    # Or a machine that has gone silent would hold a request or a supervisor for many minutes.
    PATIENCE = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
    DATABASES["default"]["OPTIONS"] = PATIENCE | DATABASES["default"].get("OPTIONS", {})

REQUESTS_PER_MINUTE = whole_number(
    "ADLBENCH_REQUESTS_PER_MINUTE", 3000
)  # over REST, for a token or an address
NINJA_PAGINATION_CLASS = "benchmark_site.api.limits.Paging"
IN_MEMORY = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}}
IN_REDIS = {
    "BACKEND": "benchmark_site.shared_cache.SharedCache",
    "LOCATION": REDIS_URL,
    "OPTIONS": {"socket_timeout": 0.25, "socket_connect_timeout": 0.25},
}
CACHES = {
    name: IN_REDIS | {"KEY_PREFIX": f"adlbench:{name}"} if REDIS_URL else IN_MEMORY | {"LOCATION": name}
    for name in ("default", "rates")
}

# Stored files have no URL: views check access and send what may be seen.
MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if env.str("ADLBENCH_S3_BUCKET", ""):
    bucket = {
        "bucket_name": env.str("ADLBENCH_S3_BUCKET"),
        "endpoint_url": env.str("ADLBENCH_S3_ENDPOINT", "") or None,
        "region_name": env.str("ADLBENCH_S3_REGION", "") or "us-east-1",
        "access_key": env.str("ADLBENCH_S3_ACCESS_KEY", ""),
        "secret_key": env.str("ADLBENCH_S3_SECRET_KEY", ""),
    }
    if not (bucket["access_key"] and bucket["secret_key"]):  # boto3 would take any that it can find
        raise InputError("ADLBENCH_S3_BUCKET needs ADLBENCH_S3_ACCESS_KEY and ADLBENCH_S3_SECRET_KEY")
    STORAGES["default"] = {"BACKEND": "benchmark_site.s3.Bucket", "OPTIONS": bucket}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
MAX_REQUEST_BYTES = 2 * 1024**3
DATA_UPLOAD_MAX_NUMBER_FILES = 2000
DATA_UPLOAD_MAX_NUMBER_FIELDS = DATA_UPLOAD_MAX_NUMBER_FILES + 1000  # a folder sends each file's path

# Static files are served from the installed packages, so there is no collecting step.
STATIC_URL = "/static/"
PLOTLY = Path(find_spec("plotly").origin).parent  # type: ignore[union-attr, arg-type]
STATICFILES_DIRS = [PACKAGE / "static", ("plotly", PLOTLY / "package_data")]
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly styles its charts inline
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LOG_LEVEL = env.str("ADLBENCH_LOG_LEVEL", "WARNING").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": [hide_secrets]}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},  # below that, libraries log signed requests
    "loggers": {
        "benchmark_site": {"level": LOG_LEVEL},
        "workers": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
