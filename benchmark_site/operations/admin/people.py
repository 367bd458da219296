"""Users and their tokens."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.html import format_html

from benchmark_site.accounts import tokens
from benchmark_site.accounts.models import Token, User
from benchmark_site.benchmarks.models import Entry
from benchmark_site.operations import limits, removal
from benchmark_site.operations.admin.base import Removable, site


@admin.register(User, site=site)
class Users(Removable, UserAdmin):
    list_display = ["username", "email", "is_active", "is_staff", "storage", "jobs", "last_login"]
    list_filter = ["is_active", "is_staff"]
    search_fields = ["username", "email"]
    ordering = ["username"]
    actions = ["switch_on", "switch_off"]
    fieldsets = [
        (None, {"fields": ["username", "new_password", "email", "is_active", "is_staff"]}),
        ("Limits", {"fields": ["storage", "storage_limit_mb", "jobs", "job_limit"]}),
        ("Dates", {"fields": ["date_joined", "last_login"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return limits.with_usage(super().get_queryset(request))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Operators cannot shut themselves out, so one is always left."""
        fixed = ["username", "new_password", "storage", "jobs", "date_joined", "last_login"] if obj else []
        return fixed + (["is_active", "is_staff"] if obj == request.user else [])

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        wording = {
            "email": {"help_text": "Reset links go here at once, so give only one that you know is theirs."},
            "storage_limit_mb": {"help_text": f"Empty: the site's {settings.USER_STORAGE_MB:,} MB."},
            "job_limit": {"help_text": f"Empty: the site's {settings.USER_JOBS:,}."},
        }
        return super().formfield_for_dbfield(db_field, request, **options | wording.get(db_field.name, {}))

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.email = obj.email.lower()
        obj.save(update_fields=form.changed_data if change else None)

    @admin.display(description="Password")
    def new_password(self, user: User) -> str:
        link = reverse("admin:auth_user_password_change", args=[user.pk])
        return format_html('<a href="{}">Set a new password</a>', link)

    @admin.display(description="Stored", ordering="stored")
    def storage(self, user: User) -> str:
        usage = limits.usage_from(user)
        return f"{filesizeformat(usage.stored_bytes)} of {filesizeformat(usage.storage_limit_bytes)}"

    @admin.display(description="Jobs", ordering="under_way")
    def jobs(self, user: User) -> str:
        usage = limits.usage_from(user)
        return f"{usage.jobs:,} of {usage.job_limit:,}"

    @admin.action(description="Switch on selected users")
    def switch_on(self, request: HttpRequest, users: QuerySet[User]) -> None:
        self._switch(request, users, True)

    @admin.action(description="Switch off selected users")
    def switch_off(self, request: HttpRequest, users: QuerySet[User]) -> None:
        own = request.user.get_username()
        if users.filter(username=own).exists():
            messages.warning(request, "Your own account stays on.")
        self._switch(request, users.exclude(username=own), False)

    def _switch(self, request: HttpRequest, users: QuerySet[User], active: bool) -> None:
        word, changed = "on" if active else "off", list(users.exclude(is_active=active))
        for user in changed:
            User.objects.filter(pk=user.pk).update(is_active=active)
            self.log_change(request, user, f"Switched {word}.")
        messages.success(request, f"Switched {word}: {len(changed):,}.")

    def obstacle(self, user: User) -> str:
        return "switch the account off first." if user.is_active else ""

    def goes_with(self, user: User) -> list[str]:
        counts = {
            "Datasets": user.datasets,
            "Other people's entries on them": Entry.objects.filter(benchmark__dataset__owner=user).exclude(
                owner=user
            ),
            "Own entries": user.entries,
            "Fitted models": user.fitted_models,
            "Live homes": user.live_homes,
            "Suites": user.suites,
        }
        return [f"{name}: {rows.count():,}" for name, rows in counts.items()]  # type: ignore[attr-defined]

    def remove(self, user: User) -> None:
        removal.delete_user(user)


@admin.register(Token, site=site)
class Tokens(Removable):
    list_display = ["name", "owner", "created_at", "last_used_at"]
    fields = ["name", "owner", "created_at", "last_used_at"]
    search_fields = ["name", "owner__username"]

    def remove(self, token: Token) -> None:
        tokens.revoke(token.owner, token.pk)
