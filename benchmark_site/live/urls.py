from django.urls import path

from benchmark_site.live import owner_views, views

urlpatterns = [
    path("live/", views.home_list, name="live_homes"),
    path("live/new/", owner_views.new_home, name="new_live_home"),
    path("live/<int:pk>/", views.home_page, name="live_home"),
    path("live/<int:pk>/timeline/", views.timeline, name="live_timeline"),
    path("live/<int:pk>/start/", views.switch, {"on": True}, name="live_start"),
    path("live/<int:pk>/stop/", views.switch, {"on": False}, name="live_stop"),
    path("live/<int:pk>/activities/", views.change_activities, name="live_activities"),
    path("live/<int:pk>/annotations/<int:annotation>/delete/", views.delete_annotation, name="live_forget"),
    path("live/<int:pk>/snapshot/", views.snapshot, name="live_snapshot"),
    path("live/<int:pk>/settings/", owner_views.settings, name="live_settings"),
    path("live/<int:pk>/token/", owner_views.replace_token, name="live_token"),
    path("live/<int:pk>/guests/", owner_views.share, name="live_share"),
    path("live/<int:pk>/guests/<int:guest>/remove/", owner_views.unshare, name="live_unshare"),
    path("live/<int:pk>/delete/", owner_views.delete, name="live_delete"),
]
