from django.urls import path

from benchmark_site.operations import views
from benchmark_site.operations.admin import site

urlpatterns = [
    path("status/", views.status, name="status"),
    path("admin/", site.urls),
]
