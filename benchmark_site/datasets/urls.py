from django.urls import path

from benchmark_site.benchmarks import new_views
from benchmark_site.datasets import owner_views, views

urlpatterns = [
    path("archived/", views.archived, name="archived"),
    path("<int:pk>/", views.dataset, name="dataset"),
    path("<int:pk>/timeline/", views.timeline, name="timeline"),
    path("<int:pk>/report.csv", views.report, name="import_report"),
    path("<int:pk>/csv.zip", views.recording, {"kind": "csv"}, name="recording_csv"),
    path("<int:pk>/parquet.zip", views.recording, {"kind": "parquet"}, name="recording_parquet"),
    path("<int:pk>/original", views.original, name="original"),
    path("<int:pk>/benchmarks/new/", new_views.new, name="new_benchmark"),
    path("<int:pk>/benchmarks/preview/", new_views.preview, name="preview_benchmark"),
    path("<int:pk>/benchmarks/<int:benchmark_pk>/delete/", new_views.delete, name="delete_benchmark"),
    path("<int:pk>/visibility/", owner_views.visibility, name="visibility"),
    path("<int:pk>/edit/", owner_views.edit, name="edit_dataset"),
    path("<int:pk>/periods/", owner_views.periods, name="periods"),
    path("<int:pk>/archive/", owner_views.archive, {"archived": True}, name="archive"),
    path("<int:pk>/restore/", owner_views.archive, {"archived": False}, name="restore"),
    path("<int:pk>/delete/", owner_views.delete, name="delete_dataset"),
]
