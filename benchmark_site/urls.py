from django.urls import include, path

from benchmark_site.api.root import api
from benchmark_site.benchmarks import entry_views, rule_views
from benchmark_site.benchmarks import views as benchmarks
from benchmark_site.datasets import upload_views
from benchmark_site.views import front

urlpatterns = [
    path("", front, name="front"),
    path("uploads/new/", upload_views.new_upload, name="new_upload"),
    path("uploads/<int:pk>/", upload_views.upload, name="upload"),
    path("datasets/", include("benchmark_site.datasets.urls")),
    path("catalogue/", include("benchmark_site.catalogue.urls")),
    path("benchmarks/<int:pk>/", benchmarks.benchmark, name="benchmark"),
    path("benchmarks/<int:pk>/plan/", benchmarks.plan, name="plan"),
    path("benchmarks/<int:pk>/rules/", rule_views.editor, name="rule_editor"),
    path("benchmarks/<int:pk>/rules/preview/", rule_views.preview, name="rule_preview"),
    path("entries/<int:pk>/", entry_views.entry, name="entry"),
    path("entries/<int:pk>/cancel/", entry_views.cancel, name="cancel"),
    path("entries/<int:pk>/retry/", entry_views.retry, name="retry"),
    path("", include("benchmark_site.sharing.urls")),
    path("", include("benchmark_site.challenges.urls")),
    path("", include("benchmark_site.submissions.urls")),
    path("", include("benchmark_site.comparisons.urls")),
    path("", include("benchmark_site.mistakes.urls")),
    path("", include("benchmark_site.publishing.urls")),
    path("", include("benchmark_site.recognisers.urls")),
    path("", include("benchmark_site.live.urls")),
    path("", include("benchmark_site.operations.urls")),
    path("", include("benchmark_site.health")),
    path("accounts/", include("benchmark_site.accounts.urls")),
    path("api/v1/", api.urls),
]
