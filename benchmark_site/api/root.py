from typing import Any

from django.conf import settings
from ninja import NinjaAPI, Swagger
from ninja.openapi.schema import OpenAPISchema

from benchmark_site.api import (
    auth,
    benchmarks,
    catalogue,
    challenges,
    comparisons,
    datasets,
    live,
    mistakes,
    new_benchmarks,
    operations,
    publishing,
    recognisers,
    sharing,
    submissions,
    uploads,
)
from benchmark_site.api.errors import MEANINGS, Error, handle_errors
from benchmark_site.api.limits import StrictJSON

DESCRIPTION = f"""
Make a token on [your account's page](/accounts/tokens/), and send it as `Authorization: Bearer TOKEN`.
Public things can be read without one, and shared ones with a link's secret in the `Share-Link` header.

Lists take `limit` and `offset`. A token, or an address without one, may make
{settings.REQUESTS_PER_MINUTE:,} requests a minute.
"""


class API(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """With the errors that every route shares, and the routes that need no token marked so."""
        schema = super().get_openapi_schema(**options)
        error = Error.model_json_schema(ref_template="#/components/schemas/{model}")
        schema["components"]["schemas"] |= error.pop("$defs") | {"Error": error}
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for methods in schema["paths"].values():
            for method, operation in methods.items():
                for status in MEANINGS.keys() - ({405, 413} if method == "get" else {405}):
                    operation["responses"][status] = {"description": MEANINGS[status], "content": content}
                if {"ShareLink": []} in operation["security"]:
                    operation["security"].append({})
        return schema


api = API(
    title="ADLBench",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=auth.token,
    parser=StrictJSON(),
    docs=Swagger({"validatorUrl": None}),  # or the page would send the schema's address to a third party
)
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
api.add_router("", recognisers.router)
api.add_router("", live.router)
api.add_router("", operations.router)
