"""The `timing` model: two kinds of randomised trees on when each sensor changed."""
