"""Load the exact weights that a card names onto the best available devices."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers

from selfsight.errors import SelfsightError
from selfsight.models.card import Lineage, ModelCard, read_card
from selfsight.models.local.batching import out_of_memory
from selfsight.models.local.placement import check_placed, place_on_gpus
from selfsight.models.local.precision import merge_adapter, with_float32_output
from selfsight.models.resolve import FOLDER_REVISION, fix_or_remove, folder_revision, weights_folder
from selfsight.study.params import LOCAL_PREFIX
from selfsight.study.study import Study
from selfsight.system.tuning import reuse_freed_memory

# The packages that each method needs. transformers' error names only the first one missing.
_QUANTIZATION_PACKAGES = {"awq": "gptqmodel", "gptq": "gptqmodel optimum"}


def pick_device() -> torch.device:
    if chosen := os.environ.get("SELFSIGHT_DEVICE"):
        return torch.device(chosen)
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def pick_dtype(device: torch.device) -> str:
    return "bfloat16" if device.type == "cuda" and torch.cuda.is_bf16_supported() else "float32"


def load(study: Study, card: ModelCard) -> tuple[Any, Any]:
    """Return the model, ready for evaluation on one or more devices, and its tokenizer."""
    device = pick_device()
    dtype = str(card.options.get("dtype") or pick_dtype(device))
    placement = _all_on(device)
    if device.type == "cuda":
        outline, _ = load_outline(study, card)
        with _explaining_errors(card):
            placement = place_on_gpus(study, outline, dtype, device)
    model, tokenizer = _load(study, card, dtype, placement)
    with _explaining_errors(card):
        return with_float32_output(model), tokenizer


def load_to_train(
    study: Study, card: ModelCard, device: torch.device, dtype: str
) -> tuple[Any, Any]:
    """Return the model on one device, with its output layer unchanged, and its tokenizer."""
    return _load(study, card, dtype, _all_on(device))


def load_outline(study: Study, card: ModelCard) -> tuple[Any, Any]:
    """Return the model on the meta device, without weights, and its tokenizer."""
    while card.finetune and card.finetune.method == "lora":
        card = _base_of(study, card, card.finetune)
    source = _source(study, card)
    with _explaining_errors(card):
        config = _pretrained(transformers.AutoConfig, *source)
        with torch.device("meta"):
            model = _model_class(config).from_config(config)
        return model, _tokenizer(config, *source)


def language_weights(model: Any) -> set[torch.nn.Parameter]:
    """Return the weights of the language model, without those of any vision encoder."""
    if not _has_other_parts(model.config):
        return set(model.parameters())
    parts = (model.get_decoder(), model.get_input_embeddings(), model.get_output_embeddings())
    return {weight for part in parts for weight in part.parameters()}


def _has_other_parts(config: Any) -> bool:
    return config.get_text_config() is not config


def _all_on(device: torch.device) -> dict[str, Any]:
    return {} if device.type == "cpu" else {"device_map": {"": device}}


def _load(study: Study, card: ModelCard, dtype: str, placement: dict[str, Any]) -> tuple[Any, Any]:
    """Load a model and its tokenizer. A LoRA finetune is merged into its base model."""
    if not placement:
        reuse_freed_memory()
    source = _checked_source(study, card)
    if card.finetune and card.finetune.method == "lora":
        from peft import PeftModel

        model, tokenizer = _load(study, _base_of(study, card, card.finetune), dtype, placement)
        with _explaining_errors(card):
            adapted = PeftModel.from_pretrained(model, source[0], torch_device="cpu")
            return merge_adapter(adapted).eval(), tokenizer
    with _explaining_errors(card):
        config = _pretrained(transformers.AutoConfig, *source)
        options = {"dtype": dtype, "output_loading_info": True, **placement}
        try:
            model, report = _pretrained(_model_class(config), *source, **options)
        except ImportError as error:
            raise SelfsightError(_what_to_install(config, error)) from None
        _check_complete(model, report["missing_keys"])
        check_placed(model)
        return model.eval(), _tokenizer(config, *source)


def _model_class(config: Any) -> Any:
    """Return the class to load. A vision-language model with no text-only class is loaded whole."""
    needs_whole = (
        type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        and type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        and not config.is_encoder_decoder
    )
    if needs_whole:
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


def _what_to_install(config: Any, error: ImportError) -> str:
    method = (getattr(config, "quantization_config", None) or {}).get("quant_method")
    if method in _QUANTIZATION_PACKAGES:
        packages = _QUANTIZATION_PACKAGES[method]
        return f"its {method.upper()} weights need `pip install --upgrade {packages}`."
    return " ".join(str(error).split())


def _check_complete(model: Any, missing: Collection[str]) -> None:
    """Raise if the files lack a weight, which transformers would initialise at random."""
    used = language_weights(model)
    for name, weight in model.named_parameters():
        if name in missing and weight in used:
            raise SelfsightError(
                f"its files have no {name}, so they are incomplete, or in a format that "
                "transformers does not read."
            )


def _base_of(study: Study, card: ModelCard, lineage: Lineage) -> ModelCard:
    base = read_card(study, lineage.base)
    if base.revision != lineage.base_revision:
        raise SelfsightError(
            f"{base.slug} has changed since {card.slug} was made. Run `dvc repro`."
        )
    return base


def _source(study: Study, card: ModelCard) -> tuple[str, str | None]:
    if (card.revision or "").startswith(FOLDER_REVISION):
        return str(weights_folder(study, card)), None
    return card.id.removeprefix(LOCAL_PREFIX), card.revision


def _checked_source(study: Study, card: ModelCard) -> tuple[str, str | None]:
    source, revision = _source(study, card)
    if revision is None and folder_revision(Path(source), card.finetune) != card.revision:
        remedy = f"`dvc repro --force --single-item model@{card.slug}`, then run again"
        raise SelfsightError(
            f"The weights in {source} have changed since {card.slug}'s card was written. "
            f"Run {'`dvc checkout --force`' if card.finetune else remedy}."
        )
    return source, revision


def _pretrained(kind: Any, source: str, revision: str | None, **options: Any) -> Any:
    options |= {"revision": revision, "trust_remote_code": False}
    return _from_disk_first(partial(kind.from_pretrained, source, **options))


def _tokenizer(config: Any, source: str, revision: str | None) -> Any:
    # Some mistral3 tokenizers were published with a pattern that splits text wrongly.
    fixes = {"fix_mistral_regex": True} if config.model_type == "mistral3" else {}

    def checked(**options: Any) -> Any:
        options |= {"revision": revision, "trust_remote_code": False}
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options, **fixes)
        # From a config.json alone, transformers makes a tokenizer that drops all text.
        if tokenizer.decode(tokenizer("a", add_special_tokens=False)["input_ids"]).strip() != "a":
            raise ValueError("its tokenizer's files are missing.")
        return tokenizer

    tokenizer = _from_disk_first(checked)
    if _has_other_parts(config) and not tokenizer.chat_template:
        # Many vision-language checkpoints store their chat template with their processor. Ask the
        # hub, because that file may not have been downloaded yet.
        stored, _ = transformers.ProcessorMixin.get_processor_dict(source, revision=revision)
        tokenizer.chat_template = stored.get("chat_template")
    return tokenizer


def _from_disk_first(fetch: Callable[..., Any]) -> Any:
    """Try the local cache first. A pinned revision cannot change, so the hub need not be asked."""
    with suppress(Exception):
        return fetch(local_files_only=True)
    return fetch()


@contextmanager
def _explaining_errors(card: ModelCard) -> Iterator[None]:
    """Silence transformers' logging, and name the model in any loading error."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (SelfsightError, OSError, ValueError, RuntimeError, AttributeError) as error:
        cause = str(error).partition("\n")[0]
        if out_of_memory(error):
            cause = "its weights do not fit in the memory that is free."
        raise SelfsightError(
            f"Cannot load {card.slug} ({card.id}): {cause} {fix_or_remove(card.slug)}"
        ) from None
