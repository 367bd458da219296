from django.urls import path

from benchmark_site.challenges import views

urlpatterns = [
    path("datasets/<int:pk>/challenge/", views.change, name="challenge_terms"),
    path("datasets/<int:pk>/challenge/reveal/", views.reveal, name="challenge_reveal"),
    path("datasets/<int:pk>/challenge/labels.csv", views.labels, name="challenge_labels"),
]
