from django.urls import path

from benchmark_site.recognisers import labelling_views, views

urlpatterns = [
    path("entries/<int:pk>/use/", views.use, name="use_model"),
    path("models/", views.fitted_models, name="fitted_models"),
    path("models/<int:pk>/", views.fitted_model, name="fitted_model"),
    path("models/<int:pk>/label/", views.label_dataset, name="label_dataset"),
    path("models/<int:pk>/retry/", views.retry, name="retry_fit"),
    path("models/<int:pk>/delete/", views.delete, name="delete_fitted_model"),
    path("labellings/<int:pk>/", labelling_views.labelling, name="labelling"),
    path("labellings/<int:pk>/timeline/", labelling_views.timeline, name="labelling_timeline"),
    path("labellings/<int:pk>/intervals.csv", labelling_views.intervals, name="labelling_intervals"),
    path("labellings/<int:pk>/retry/", labelling_views.retry, name="retry_labelling"),
    path("labellings/<int:pk>/delete/", labelling_views.delete, name="delete_labelling"),
]
