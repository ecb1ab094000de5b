"""The adapter to DVC. No other package imports DVC, and no DVC object leaves this one.

Importing DVC is slow, so `lockfile`, `remote` and `revisions` import it only inside the functions
that need it. tests/test_dvc_adapter.py checks each of DVC's internals that this package relies on.
"""
