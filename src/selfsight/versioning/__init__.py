"""The adapter to DVC. No other package imports DVC, and no DVC object leaves this one.

Importing DVC takes most of a second, so only `stages` and `pulling` import it at module level.
tests/test_dvc_adapter.py checks each of DVC's internals that this package relies on.
"""
