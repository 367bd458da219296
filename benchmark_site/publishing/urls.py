from django.urls import path

from benchmark_site.publishing import views

urlpatterns = [
    path("benchmarks/<int:pk>/export", views.export_board, name="export_board"),
    path("benchmarks/<int:pk>/embed/", views.embed, name="embed"),
    path("benchmarks/<int:pk>/badge.svg", views.badge, name="badge"),
    path("entries/<int:pk>/matrix-image", views.export_matrix, name="export_matrix"),
    path("suites/", views.list_suites, name="suites"),
    path("suites/new/", views.new_suite, name="new_suite"),
    path("suites/<int:pk>/", views.suite, name="suite"),
    path("suites/<int:pk>/export", views.export_suite, name="export_suite"),
    path("suites/<int:pk>/delete/", views.delete_suite, name="delete_suite"),
]
