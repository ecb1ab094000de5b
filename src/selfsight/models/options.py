"""Check the keys of a hosted model's `options`.

LiteLLM sends an unknown key as an extra field, which most servers ignore. The study would then
record a setting that had no effect.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping

from selfsight.errors import SelfsightError
from selfsight.study.params import ModelSettings
from selfsight.study.params_file import suggestion

_KNOWN_OPTIONS = {
    # OpenAI's chat API, and LiteLLM's additions to it.
    *("top_p", "stop", "seed", "presence_penalty", "frequency_penalty", "logit_bias", "user"),
    *("response_format", "tool_choice", "parallel_tool_calls", "verbosity", "service_tier"),
    *("store", "metadata", "prompt_cache_key", "safety_identifier", "thinking", "top_k"),
    *("extra_body", "extra_headers", "allowed_openai_params", "safety_settings"),
    # These locate a deployment on a cloud provider.
    *("api_version", "base_model", "organization", "vertex_project", "vertex_location"),
    *("aws_region_name", "aws_profile_name", "aws_role_name", "model_id"),
}
# Ollama reads these from its own `options` object, which `extra_body` does not reach.
_OLLAMA_OPTIONS = {
    *("num_ctx", "num_gpu", "num_thread", "num_batch", "num_keep", "keep_alive", "min_p"),
    *("repeat_penalty", "repeat_last_n", "typical_p", "mirostat", "mirostat_eta", "mirostat_tau"),
}
# Harmless LiteLLM options. They are refused in new settings, but an older card may hold them.
_CANNOT_REROUTE = {
    *("headers", "tags", "no-log", "supports_system_message", "ensure_alternating_roles"),
    *("merge_reasoning_content_in_choices", "cache_control_injection_points"),
    *("aws_session_name", "vertex_ai_project", "vertex_ai_location"),
}
_REROUTES = re.compile(
    r"url|endpoint|host|_base$|proxy|callback|credential|auth|^(aws|azure|vertex|litellm|oci)_"
)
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
    known = _KNOWN_OPTIONS | (_OLLAMA_OPTIONS if model_id.startswith("ollama") else set())
    for name in sorted(set(options) - known):
        advice = f" Set models.{slug}.{_SETTING_FOR[name]} instead." if name in _SETTING_FOR else ""
        raise SelfsightError(
            f"{name} is no known option.{advice or suggestion(name, known)} A field that this "
            "server is meant to get goes under options.extra_body."
        )


def check_no_rerouting(
    slug: str, options: Mapping[str, object], litellm_options: Collection[str]
) -> None:
    """Refuse options that could make LiteLLM send a call or a credential to another host.

    `check_options` is not enough, because a pulled card may hold any option. `litellm_options` are
    the options that LiteLLM handles itself and does not pass to the server.
    """
    for name, value in options.items():
        is_safe = name in _KNOWN_OPTIONS or name in _CANNOT_REROUTE
        may_reroute = not is_safe and (name in litellm_options or _REROUTES.search(name))
        # LiteLLM replaces "os.environ/NAME" and "oidc/..." with a variable's value or a token.
        if may_reroute or re.search('"(os\\.environ|oidc)/', json.dumps(value)):
            raise SelfsightError(
                f"params.yaml: models.{slug}.options.{name} could send a call or a credential "
                "where you have not approved. Remove it: api_base says where calls go, and "
                "api_key_env and from_env say what goes with them."
            )
