"""Activities described by conditions on sensors. docs/guide/rules.md has the language."""

from adlbench.models.rules.binding import check, shipped, starter
from adlbench.models.rules.model import Rules, RulesParameters, RuleText

__all__ = ["RuleText", "Rules", "RulesParameters", "check", "shipped", "starter"]
