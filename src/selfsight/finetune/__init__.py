"""Finetune a local model on a training table, or on a reward."""

from selfsight.finetune.job import TRAINING, Reward

__all__ = ["TRAINING", "Reward"]
