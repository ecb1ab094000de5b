"""The adapter to DVC. No other package imports DVC."""
