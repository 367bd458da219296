from django import template

from benchmark_site import access
from benchmark_site.datasets.models import Dataset

register = template.Library()


@register.filter
def may_edit(visitor: access.Visitor, dataset: Dataset) -> bool:
    return access.may(visitor, dataset, access.Need.EDIT)
