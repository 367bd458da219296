"""A whole site in one zip, which any database and any storage can take back. See docs/deployment.md."""
