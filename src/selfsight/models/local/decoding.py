"""Decode a batch one token at a time, and let rows leave it when they finish."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from selfsight.models.local.batching import left_padded, shared_length

# The KV cache grows by this many tokens at a time.
CACHE_GROWTH = 128
# Prompts are prefilled in chunks of about this many tokens, which bounds activation memory.
_PREFILL_TOKENS = {"cpu": 2048, "other": 8192}


class _PreallocatedLayer(DynamicLayer):  # type: ignore[misc]
    """A layer's preallocated KV cache. transformers' default cache is copied for every token."""

    def __init__(self, layer: Any, max_length: int) -> None:
        super().__init__()
        self.lazy_initialization(layer.keys, layer.values)
        self._max_length = max_length
        self._stores = [layer.keys, layer.values]
        self._set_length(layer.get_seq_length())

    def _set_length(self, length: int) -> None:
        self.keys, self.values = (store[..., :length, :] for store in self._stores)

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        start = self.get_seq_length()
        end = start + keys.shape[-2]
        if end > (size := self._stores[0].shape[-2]):
            more = (0, 0, 0, min(max(end, start + CACHE_GROWTH), self._max_length) - size)
            self._stores = [torch.nn.functional.pad(store, more) for store in self._stores]
        for store, new in zip(self._stores, (keys, values), strict=True):
            store[..., start:end, :] = new
        self._set_length(end)
        return self.keys, self.values

    def reorder_cache(self, rows: torch.Tensor) -> None:
        self._stores = [store.index_select(0, rows.to(store.device)) for store in self._stores]
        self._set_length(self.get_seq_length())


class Decoder:
    """A batch of sequences. `logits` holds each sequence's logits for its next token."""

    @torch.inference_mode()
    def __init__(
        self, model: Any, prompts: Sequence[list[int]], max_new_tokens: int, share: bool
    ) -> None:
        """Prefill the prompts. With `share`, their common prefix is computed once."""
        self._model, self._cache, self._processed = model, None, 0
        shared = 0
        if share and len(prompts) > 1:
            shared = min(shared_length(min(prompts), max(prompts)), min(map(len, prompts)) - 1)
        ids, mask = left_padded([prompt[shared:] for prompt in prompts], model.device)
        self._max_length = shared + ids.shape[1] + max_new_tokens
        self._ids, self._mask = left_padded([prompts[0][:shared]], model.device)
        if shared:
            self._prefill()
        self._select(torch.zeros(len(prompts), dtype=torch.long))
        self._extend(ids, mask)
        self._prefill()

    @property
    def width(self) -> int:
        """Return the cache's length in tokens, including padding and preallocated space."""
        return min(self._processed + CACHE_GROWTH, self._max_length)

    @torch.inference_mode()
    def advance(self, tokens: torch.Tensor) -> None:
        """Add one token to each row."""
        column = tokens[:, None].to(self._ids.device)
        self._extend(column, torch.ones_like(column))
        self._forward_to(self._processed + 1)

    @torch.inference_mode()
    def keep(self, rows: Sequence[int]) -> None:
        self._select(torch.tensor(rows))

    def _select(self, rows: torch.Tensor) -> None:
        rows = rows.to(self._ids.device)
        self._ids, self._mask = self._ids[rows], self._mask[rows]
        if self._cache is not None:
            self._cache.reorder_cache(rows)

    def _extend(self, ids: torch.Tensor, mask: torch.Tensor) -> None:
        self._ids, self._mask = torch.cat([self._ids, ids], 1), torch.cat([self._mask, mask], 1)

    def _prefill(self) -> None:
        rows, width = self._ids.shape
        step = _PREFILL_TOKENS["cpu" if self._ids.device.type == "cpu" else "other"] // rows
        if not is_attention_only(self._model):
            step = width
        while self._processed < width:
            self._forward_to(min(self._processed + max(step, 1), width))

    def _forward_to(self, end: int) -> None:
        mask = self._mask[:, :end]
        inputs = self._model.prepare_inputs_for_generation(
            self._ids[:, :end],
            next_sequence_length=None if self._cache is None else end - self._processed,
            is_first_iteration=self._cache is None,
            attention_mask=mask,
            position_ids=(mask.cumsum(-1) - 1).clamp(min=0),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=1,
        )
        output = self._model(**inputs)
        self.logits: torch.Tensor = output.logits[:, -1]
        cache = output.get("cache")
        if cache is not self._cache:
            for index, layer in enumerate(cache.layers):
                if type(layer) is DynamicLayer and layer.get_seq_length():
                    cache.layers[index] = _PreallocatedLayer(layer, self._max_length)
        self._cache, self._processed = cache, end


def is_attention_only(model: Any) -> bool:
    """Return whether no layer is recurrent. Some recurrent layers cannot prefill in chunks."""
    layers = DynamicCache(config=model.config).layers
    return all(type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers)
