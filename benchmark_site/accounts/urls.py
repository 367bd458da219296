"""Only those of allauth's routes that the site uses."""

from allauth.account import views as allauth
from django.urls import path

from benchmark_site.accounts import views

urlpatterns = [
    path("", views.account, name="account"),
    path("address/<key>/", views.confirm_address, name="confirm_address"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("password/", views.password, name="account_change_password"),
    path("reset/", views.forgotten_password, name="account_reset_password"),
    path("reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path("reset/done/", allauth.password_reset_from_key_done, name="account_reset_password_from_key_done"),
    path(
        "reset/<slug:uidb36>/key/<slug:key>/",
        allauth.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("signup/", allauth.signup, name="account_signup"),
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
]
