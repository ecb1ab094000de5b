"""The `selfsight` command."""
