from django.urls import path

from benchmark_site.mistakes import views

urlpatterns = [
    path("entries/<int:pk>/episodes/", views.episodes, name="episodes"),
    path("entries/<int:pk>/timeline/", views.day_timeline, name="entry_timeline"),
]
