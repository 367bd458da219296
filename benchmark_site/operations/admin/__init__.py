"""The Django admin. It shows what is stored about things, never their content."""

from benchmark_site.operations.admin import people, work
from benchmark_site.operations.admin.base import site

__all__ = ["people", "site", "work"]
