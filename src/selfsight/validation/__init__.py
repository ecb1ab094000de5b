"""Simulated models, on which `selfsight validate` tests an experiment's headline.

An experiment's simulation.py has `cases(stage)`, and `TERMS`, a sentence on what the simulated
studies assume. The stage has a preset's settings; its models, seed and imports are not to be used.
"""

from selfsight.experiment.scripted import ScriptedCall
from selfsight.validation.case import CLUSTER_SD, STRENGTHS, Case
from selfsight.validation.scripted_case import scripted

__all__ = ["CLUSTER_SD", "STRENGTHS", "Case", "ScriptedCall", "scripted"]
