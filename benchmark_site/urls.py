from django.urls import include, path

from benchmark_site.api.root import api

urlpatterns = [
    path("accounts/", include("allauth.urls")),
    path("api/v1/", api.urls),
]
