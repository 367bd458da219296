"""Routes for a container's health check or a monitor. They say which part fails; why goes to the log."""

import logging
from collections.abc import Callable
from tempfile import TemporaryFile

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from redis import Redis, RedisError

from benchmark_site.files import check_storage
from benchmark_site.jobs.models import Job
from benchmark_site.pages import View

log = logging.getLogger(__name__)


def _check_broker() -> None:
    if settings.REDIS_URL:
        with Redis.from_url(settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1) as redis:
            redis.set("adlbench:health", "", ex=1)  # a full Redis still answers a ping
    else:
        TemporaryFile(dir=settings.DATA_DIR).close()


CHECKS: dict[str, Callable[[], object]] = {
    "database": lambda: Job.objects.exists(),
    "broker": _check_broker,
    "storage": check_storage,
}


def _works(part: str) -> bool:
    try:
        CHECKS[part]()
    except (DatabaseError, RedisError, OSError) as error:
        log.warning("The %s failed its health check: %s", part, " ".join(str(error).split()))
        return False
    return True


@require_safe
@never_cache
def live(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"web": True})


@require_safe
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    parts = {part: _works(part) for part in CHECKS}
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


urlpatterns = [path("health/live", live), path("health/ready", ready)]


def answer_probes(respond: View) -> View:
    """Before all other middleware: a probe comes over plain HTTP, to an address and not the site's name."""
    probes = {f"/{route.pattern}": route.callback for route in urlpatterns}
    return lambda request: probes.get(request.path_info, respond)(request)
