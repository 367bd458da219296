#!/usr/bin/env python
"""Django's management commands, on the same settings and data folder as `adlbench serve`."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchmark_site.settings")
    execute_from_command_line()
