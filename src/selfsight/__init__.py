"""The engine under a selfsight study. It knows no experiment.

docs/architecture.md shows the packages, and lists the names that experiments may import.
"""

__all__ = ["__version__"]

__version__ = "0.1.0"
