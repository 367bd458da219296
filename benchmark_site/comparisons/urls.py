from django.urls import path

from benchmark_site.comparisons import views

urlpatterns = [
    path("benchmarks/<int:pk>/compare/", views.compare, name="compare"),
    path("benchmarks/<int:pk>/stamp/", views.stamp, name="board_stamp"),
]
