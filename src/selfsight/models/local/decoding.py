"""Running a model one token at a time over a batch that rows can leave."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from selfsight.models.local.batching import left_padded, shared_length

# The KV cache is given room for this many more tokens at a time.
CACHE_GROWTH = 128
# Prompts are read in passes of about this many tokens, which bounds the activations' memory.
_PASS_TOKENS = {"cpu": 2048, "other": 8192}


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """A layer's KV cache, written in place. transformers' own copies itself for every token."""

    def __init__(self, layer: Any, most: int) -> None:
        super().__init__()
        self.lazy_initialization(layer.keys, layer.values)
        self._most = most
        self._stores = [layer.keys, layer.values]
        self._show(layer.get_seq_length())

    def _show(self, length: int) -> None:
        self.keys, self.values = (store[..., :length, :] for store in self._stores)

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        start = self.get_seq_length()
        end = start + keys.shape[-2]
        if end > (size := self._stores[0].shape[-2]):
            more = (0, 0, 0, min(max(end, start + CACHE_GROWTH), self._most) - size)
            self._stores = [torch.nn.functional.pad(store, more) for store in self._stores]
        for store, new in zip(self._stores, (keys, values), strict=True):
            store[..., start:end, :] = new
        self._show(end)
        return self.keys, self.values

    def reorder_cache(self, rows: torch.Tensor) -> None:
        self._stores = [store.index_select(0, rows.to(store.device)) for store in self._stores]
        self._show(self.get_seq_length())


class Decoder:
    """A batch of sequences. `logits` has a row for each, for the token that comes next."""

    @torch.inference_mode()
    def __init__(self, model: Any, prompts: Sequence[list[int]], room: int, share: bool) -> None:
        """`room` is the most tokens that will follow. With `share`, a prefix is read once."""
        self._model, self._cache, self._read = model, None, 0
        shared = 0
        if share and len(prompts) > 1:
            shared = min(shared_length(min(prompts), max(prompts)), min(map(len, prompts)) - 1)
        ids, mask = left_padded([prompt[shared:] for prompt in prompts], model.device)
        self._most = shared + ids.shape[1] + room
        self._ids, self._mask = left_padded([prompts[0][:shared]], model.device)
        if shared:
            self._read_prompts()
        self._select(torch.zeros(len(prompts), dtype=torch.long))
        self._extend(ids, mask)
        self._read_prompts()

    @property
    def width(self) -> int:
        """The most tokens that the cache holds for each row, padding and spare room included."""
        return min(self._read + CACHE_GROWTH, self._most)

    @torch.inference_mode()
    def advance(self, tokens: torch.Tensor) -> None:
        """Add one token to each row."""
        column = tokens[:, None].to(self._ids.device)
        self._extend(column, torch.ones_like(column))
        self._read_to(self._read + 1)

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

    def _read_prompts(self) -> None:
        rows, width = self._ids.shape
        step = _PASS_TOKENS["cpu" if self._ids.device.type == "cpu" else "other"] // rows
        if not only_attends(self._model):
            step = width
        while self._read < width:
            self._read_to(min(self._read + max(step, 1), width))

    def _read_to(self, end: int) -> None:
        mask = self._mask[:, :end]
        inputs = self._model.prepare_inputs_for_generation(
            self._ids[:, :end],
            next_sequence_length=None if self._cache is None else end - self._read,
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
                    cache.layers[index] = _RoomyLayer(layer, self._most)
        self._cache, self._read = cache, end


def only_attends(model: Any) -> bool:
    """Whether no layer is recurrent. Not every recurrent layer can read a prompt in parts."""
    layers = DynamicCache(config=model.config).layers
    return all(type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers)
