"""The keys that a hosted model's `options` may hold.

LiteLLM sends any other key as a stray field, which most servers ignore. The study would then
record a setting that had no effect.
"""

from collections.abc import Iterable

from selfsight._params import ModelSettings
from selfsight._params_file import suggestion
from selfsight.errors import SelfsightError

_KNOWN = {
    # OpenAI's chat API, and LiteLLM's additions to it.
    *("top_p", "stop", "seed", "presence_penalty", "frequency_penalty", "logit_bias", "user"),
    *("response_format", "tool_choice", "parallel_tool_calls", "verbosity", "service_tier"),
    *("store", "metadata", "prompt_cache_key", "safety_identifier", "thinking", "top_k"),
    *("extra_body", "extra_headers", "allowed_openai_params", "safety_settings"),
    # Where a cloud's deployment is.
    *("api_version", "base_model", "organization", "vertex_project", "vertex_location"),
    *("vertex_credentials", "aws_region_name", "aws_profile_name", "aws_role_name", "model_id"),
}
# Ollama reads these from its own `options` object, which `extra_body` does not reach.
_OF_OLLAMA = {
    *("num_ctx", "num_gpu", "num_thread", "num_batch", "num_keep", "keep_alive", "min_p"),
    *("repeat_penalty", "repeat_last_n", "typical_p", "mirostat", "mirostat_eta", "mirostat_tau"),
}
_OTHER_NAMES = {
    "system": ("system_prompt", "system_message", "system_instruction", "instructions"),
    "reasoning_effort": ("effort", "think", "reasoning", "thinking_level"),
    "reasoning_tokens": ("thinking_budget", "budget_tokens", "max_reasoning_tokens"),
    "answer_tokens": ("max_new_tokens", "max_output_tokens", "num_predict"),
}
_SETTING_FOR = {name: name for name in ModelSettings.model_fields} | {
    other: name for name, others in _OTHER_NAMES.items() for other in others
}


def check_options(slug: str, model_id: str, options: Iterable[str]) -> None:
    known = _KNOWN | (_OF_OLLAMA if model_id.startswith("ollama") else set())
    for name in sorted(set(options) - known):
        advice = f" Set models.{slug}.{_SETTING_FOR[name]} instead." if name in _SETTING_FOR else ""
        raise SelfsightError(
            f"{name} is no known option.{advice or suggestion(name, known)} A field that this "
            "server is meant to get goes under options.extra_body."
        )
