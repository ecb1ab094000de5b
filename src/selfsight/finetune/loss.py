"""Compute the loss of a batch, packed into one sequence where the architecture allows it."""

from collections.abc import Sequence
from typing import Any

import torch

from selfsight.finetune.examples import Example


def split(examples: Sequence[Example], budget: int, packed: bool) -> list[list[Example]]:
    """Split a batch into parts of at most `budget` tokens, for gradient accumulation."""
    parts: list[list[Example]] = []
    room = 0
    for example in sorted(examples, key=lambda example: -len(example.tokens)):
        size = len((example if packed or not parts else parts[-1][0]).tokens)
        if size > room:
            parts.append([])
            size, room = len(example.tokens), budget
        parts[-1].append(example)
        room -= size
    return parts


def summed_loss(model: Any, examples: Sequence[Example], packed: bool, device: Any) -> torch.Tensor:
    logits = (_packed_logits if packed else _padded_logits)(model, examples, device)
    targets = [token for example in examples for token in example.tokens[example.start :]]
    weights = [example.weight for example in examples for _ in range(example.targets)]
    losses = torch.nn.functional.cross_entropy(
        logits.float(), torch.tensor(targets, device=device), reduction="none"
    )
    return (losses * torch.tensor(weights, device=device)).sum()


def _packed_logits(model: Any, examples: Sequence[Example], device: Any) -> Any:
    """Run the examples as one sequence. transformers separates them where positions restart."""
    tokens: list[int] = []
    positions: list[int] = []
    scored: list[int] = []
    for example in examples:
        # Nothing is predicted from an example's last token.
        length = len(example.tokens) - 1
        scored += range(len(tokens) + example.start - 1, len(tokens) + length)
        tokens += example.tokens[:length]
        positions += range(length)
    return model(
        input_ids=torch.tensor([tokens], device=device),
        position_ids=torch.tensor([positions], device=device),
        logits_to_keep=torch.tensor(scored, device=device),
        use_cache=False,
    ).logits[0]


def _padded_logits(model: Any, examples: Sequence[Example], device: Any) -> Any:
    """Run the examples as right-padded rows. Causal attention makes a mask unnecessary."""
    width = max(len(example.tokens) for example in examples)
    rows = [[*example.tokens, *[0] * (width - len(example.tokens))] for example in examples]
    logits = model(input_ids=torch.tensor(rows, device=device), use_cache=False).logits
    return torch.cat(
        [row[e.start - 1 : len(e.tokens) - 1] for row, e in zip(logits, examples, strict=True)]
    )


@torch.no_grad()
def packs_exactly(model: Any, device: Any) -> bool:
    """Check that packing is safe: an example's logits must not depend on the one before it."""
    last = Example([9, 10, 11, 12], 1, 1.0)
    try:
        first, second = (
            _packed_logits(model, [Example(before, 1, 1.0), last], device)
            for before in ([5, 6, 7, 8], [13, 14, 15, 16])
        )
    except Exception:
        return False
    return len(first) == 6 and bool(torch.allclose(first[3:], second[3:], rtol=0, atol=1e-6))
