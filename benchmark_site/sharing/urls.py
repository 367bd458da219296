from django.urls import path

from benchmark_site.sharing import views

urlpatterns = [
    path("datasets/<int:pk>/sharing/", views.sharing, name="sharing"),
    path("datasets/<int:pk>/members/<int:member_pk>/remove/", views.unshare, name="unshare"),
    path("datasets/<int:pk>/link/", views.make_link, name="make_link"),
    path("datasets/<int:pk>/link/revoke/", views.revoke_link, name="revoke_link"),
    path("shared/<str:secret>/", views.open_link, name="open_link"),
]
