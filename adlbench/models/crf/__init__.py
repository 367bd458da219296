"""Our linear-chain CRF. docs/models.md explains how its parts fit together."""
