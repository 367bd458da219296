from ninja import NinjaAPI

from benchmark_site.api import (
    auth,
    benchmarks,
    catalogue,
    challenges,
    comparisons,
    datasets,
    mistakes,
    new_benchmarks,
    publishing,
    sharing,
    submissions,
    uploads,
)
from benchmark_site.api.errors import handle_errors

api = NinjaAPI(title="ADLBench", version="1", urls_namespace="api", auth=auth.token)
handle_errors(api)
api.add_router("", uploads.router)
api.add_router("", datasets.router)
api.add_router("", catalogue.router)
api.add_router("", benchmarks.router)
api.add_router("", new_benchmarks.router)
api.add_router("", sharing.router)
api.add_router("", challenges.router)
api.add_router("", submissions.router)
api.add_router("", comparisons.router)
api.add_router("", mistakes.router)
api.add_router("", publishing.router)
