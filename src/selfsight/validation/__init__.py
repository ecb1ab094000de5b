"""Simulated models, on which `selfsight validate` tests an experiment's headline.

An experiment's simulation.py has `cases(stage)`, and `TERMS`, a sentence on what the simulated
studies assume. With `planted(stage, strength)`, which returns one more case, the figures given as
`detectable` are tested too. The stage has the design's settings and its number of models. Which
models they are, its seed and its imports are not to be used.
"""

from selfsight.experiment.scripted import Script, ScriptedCall
from selfsight.validation.case import CLUSTER_SD, STRENGTHS, Case
from selfsight.validation.scripted_case import SUBJECT, Faults, scripted, scripted_judge

__all__ = [
    "CLUSTER_SD",
    "STRENGTHS",
    "SUBJECT",
    "Case",
    "Faults",
    "Script",
    "ScriptedCall",
    "scripted",
    "scripted_judge",
]
