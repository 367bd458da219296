"""A home at a glance: computed once from its recording, then read a window or a page of sensors at a time."""
