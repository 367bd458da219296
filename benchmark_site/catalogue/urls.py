from django.urls import path

from benchmark_site.catalogue import views

urlpatterns = [
    path("", views.catalogue, name="catalogue"),
    path("kasteren/", views.add_kasteren, name="add_kasteren"),
]
