"""Our linear-chain CRF. docs/crf.md explains how its parts fit together."""
