"""Changes to a study's own files: creating, upgrading, importing, merging and editing settings."""
