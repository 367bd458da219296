from django.urls import path

from benchmark_site.submissions import views
from benchmark_site.submissions.downloads import KINDS, TABLES

urlpatterns = [
    path("benchmarks/<int:pk>/submit/", views.submit, name="submit"),
    *(
        path(
            f"benchmarks/<int:pk>/{name}.{kind}", views.table, {"name": name, "kind": kind}, f"{name}_{kind}"
        )
        for name in TABLES
        for kind in KINDS
    ),
    *(
        path(f"benchmarks/<int:pk>/features.{kind}", views.features, {"kind": kind}, f"features_{kind}")
        for kind in KINDS
    ),
    path("benchmarks/<int:pk>/cup-template.csv", views.cup_template, name="cup_template"),
    path("entries/<int:pk>/predictions.csv", views.predictions, name="predictions"),
    path("entries/<int:pk>/edit/", views.edit, name="edit_entry"),
    path("entries/<int:pk>/withdraw/", views.withdraw, name="withdraw"),
]
