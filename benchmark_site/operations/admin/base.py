"""The admin's site, and what its pages share."""

from collections.abc import Iterable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect


class Site(admin.AdminSite):
    """It has no form of its own for a password, since only the site's forms are throttled."""

    site_header = site_title = "ADLBench admin"
    enable_nav_sidebar = False
    index_title = "Accounts and work"

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        guarded = super().admin_view(view, cacheable)

        @wraps(guarded)
        def for_operators(request: HttpRequest, *args: Any, **options: Any) -> Any:
            if request.user.is_anonymous:
                return redirect_to_login(request.get_full_path())
            if not self.has_permission(request):
                raise Http404
            return guarded(request, *args, **options)

        return for_operators

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")


site = Site()


class Managed(admin.ModelAdmin):
    """Any operator may look, and nobody may change. Django's permissions play no part."""

    show_full_result_count = False
    ordering = ["-pk"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class Removable(Managed):
    """Deleted by the site's own services, so that files and jobs go too."""

    def remove(self, thing: Any) -> None:
        raise NotImplementedError

    def goes_with(self, thing: Any) -> list[str]:
        return []

    def obstacle(self, thing: Any) -> str:
        """Why it cannot be deleted now."""
        return ""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def get_deleted_objects(self, objs: Iterable[Any], request: HttpRequest) -> Any:
        """Django's own would load every fold and live event to list it."""
        things = list(objs)
        listed = [part for thing in things for part in (str(thing), self.goes_with(thing)) if part]
        obstacles = [f"{thing}: {why}" for thing in things if (why := self.obstacle(thing))]
        return listed, {self.opts.verbose_name_plural: len(things)}, set(), obstacles

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        self.remove(obj)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        for thing in queryset:
            self.remove(thing)
