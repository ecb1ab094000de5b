"""Helpers for the operating system: atomic writes, the terminal, signals and other programs."""
