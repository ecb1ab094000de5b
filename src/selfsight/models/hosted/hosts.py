"""Work out which host a model's calls go to, and which credentials are sent with them."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.parse import urlsplit

import litellm

from selfsight.errors import SelfsightError
from selfsight.models.approvals import unapproved
from selfsight.models.card import ModelCard
from selfsight.models.hosted.catalog import litellm_id, route
from selfsight.models.secrets import is_secret_name

# LiteLLM's routes that share one company's credentials, by the prefix of the route's name.
_COMPANY_OF_ROUTE = {
    **dict.fromkeys(("text-completion-openai", "custom_openai", "aiohttp_openai"), "openai"),
    **dict.fromkeys(("anthropic", "claude_code"), "anthropic"),
    **dict.fromkeys(("bedrock", "sagemaker", "aws"), "aws"),
    **{name: name for name in ("azure", "vertex", "cohere", "ollama", "watsonx")},
}
# The host when there is no api_base. LiteLLM reports it for most other providers.
_DEFAULT_HOST = {
    "openai": "https://api.openai.com",
    "anthropic": "https://api.anthropic.com",
    "gemini": "https://generativelanguage.googleapis.com",
    "openrouter": "https://openrouter.ai",
    "ollama": "http://localhost:11434",
}
_LABEL, _AWS_REGION = "[a-z0-9-]+", r"[a-z]{2}(-[a-z]+)+-\d"
# The other hosts of each company's own service. Anybody can run a server under azurewebsites.net,
# amazonaws.com or googleapis.com, so whole domains are not trusted.
_OTHER_OWN_HOSTS = {
    "openai": r"[a-z]{2}\.api\.openai\.com",
    "azure": (
        rf"{_LABEL}\.((openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)"
        rf"|api\.cognitive\.microsoft\.com|{_LABEL}\.(models|inference)\.ai\.azure\.com)"
    ),
    "aws": (
        rf"(vpce-{_LABEL}\.)?(bedrock-(runtime|mantle)(-fips)?|runtime\.sagemaker)\.{_AWS_REGION}"
        r"\.((vpce\.)?amazonaws\.com|api\.aws)"
    ),
    "vertex": rf"({_LABEL}-)?aiplatform(\.[a-z]+\.rep)?\.googleapis\.com",
    "cohere": r"api\.cohere\.(com|ai)",
    "ollama": r"ollama\.com",
    "huggingface": r"router\.huggingface\.co",
    "together_ai": r"api\.together\.(ai|xyz)",
    "dashscope": r"dashscope(-intl|-us)?\.aliyuncs\.com",
    "moonshot": r"api\.moonshot\.(ai|cn)",
    "minimax": r"api\.minimax\.io|api\.minimaxi\.com",
    "cloudflare": r"api\.cloudflare\.com",
    "databricks": rf"{_LABEL}\.((cloud|\d+\.gcp)\.databricks\.com|\d+\.azuredatabricks\.net)",
    "snowflake": rf"({_LABEL}\.)+snowflakecomputing\.com",
    "watsonx": rf"{_LABEL}\.ml\.cloud\.ibm\.com",
}
# These providers also log in from files or the machine's identity, so hiding environment variables
# does not stop them.
_SIGN_IN = {
    "aws": "your AWS credentials",
    "vertex": "your Google Cloud credentials",
    "oci": "your Oracle Cloud credentials",
    "sap": "your SAP credentials",
    "github_copilot": "your GitHub Copilot sign-in",
    "chatgpt": "your ChatGPT sign-in",
    "claude_code": "your Claude Code sign-in",
}
_OTHER_KEY_NAMES = {
    "anthropic": ("ANTHROPIC_AUTH_TOKEN",),
    "gemini": ("GOOGLE_API_KEY", "PALM_API_KEY"),
    "huggingface": ("HF_TOKEN",),
    "cohere": ("CO_API_KEY",),
    "openrouter": ("OR_API_KEY",),
    "watsonx": ("WX_API_KEY",),
}
# Variables that a process needs to make requests, and that neither LiteLLM nor an SDK sends.
_HARMLESS = re.compile(
    r"PATH|HOME|USER|TMPDIR|TZ|LANG|TERM|COLUMNS|(HTTPS?|ALL|NO)_PROXY|\w+_CA_BUNDLE"
    r"|(LC|XDG|SSL|DVC|SELFSIGHT|PYTEST|POLARS|OMP|TQDM|AIOHTTP|DISABLE_AIOHTTP)_\w+|PYTHON\w+"
    r"|(CUSTOM_)?TIKTOKEN_CACHE_DIR|HF_(HOME|HUB_OFFLINE)"
    r"|LITELLM_(MODE|OFFLINE_MODE|LOCAL_\w+|HTTP2|USER_AGENT)",
    re.IGNORECASE,
)


class Destination(NamedTuple):
    """The host of a model's calls, and the credentials that are sent to it.

    `default_credentials` are the provider's standard ones, and `named` are those that params.yaml
    names. `need_approval` lists those of either kind that the user must approve for this host. If
    `uses_defaults` is set and `key_variable` is not, LiteLLM may look for the provider's
    credentials itself.
    """

    host: str
    company: str
    uses_defaults: bool
    default_credentials: list[str]
    named: list[str]
    need_approval: list[str]
    key_variable: str | None = None

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys([*self.default_credentials, *self.named]))

    def unapproved(self) -> list[str]:
        return unapproved(self.need_approval, self.host)

    def may_read(self, variable: str) -> bool:
        """Return whether LiteLLM may see the variable during a call.

        A route that uses OpenAI's or Anthropic's client would otherwise fall back on that company's
        key, and add its organisation and custom headers.
        """
        if not self.uses_defaults:
            return is_harmless(variable)
        owner = variable.partition("_")[0].lower()
        return owner == self.company or owner not in ("openai", "anthropic")


def is_harmless(variable: str) -> bool:
    return bool(_HARMLESS.fullmatch(variable))


@contextmanager
def filtered_environment(keep: Callable[[str], bool]) -> Iterator[None]:
    """Remove the variables that `keep` rejects from the environment, until the block ends."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if not keep(name)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def origin(url: str) -> str:
    """Return a URL's scheme, host and port."""
    parts = urlsplit(url)
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def destination(card: ModelCard, api_key_env: str | None) -> Destination:
    """Return where the model's calls go. This makes no call, and needs no key."""
    provider, company = route(card)[1], company_of(card)
    sign_in = _SIGN_IN.get(provider) or _SIGN_IN.get(company)
    with filtered_environment(is_harmless):
        default_url = None if sign_in else _DEFAULT_HOST.get(company) or default_base(card)
        key_names = [] if sign_in else _key_names(card)
    default_host = origin(default_url) if default_url else None
    given = _given_url(card)
    host = origin(given) if given else default_host or f"the hosts of {provider}"
    pattern = _OTHER_OWN_HOSTS.get(company)
    is_own = not given or host == default_host
    is_own |= bool(pattern and re.fullmatch(f"https://({pattern})", host))
    named = [api_key_env] if api_key_env else []
    named += [variable for place in card.from_env.values() for variable in place.values()]
    need_approval = [name for name in named if not (is_own and name in key_names)]
    if sign_in:
        return Destination(
            host, company, True, [sign_in], named, need_approval + [sign_in] * (not is_own)
        )
    default_credentials = _default_key(card, key_names) if is_own and not api_key_env else []
    plain_key = next(
        (n for n in default_credentials if n in key_names and n.endswith("_API_KEY")), None
    )
    return Destination(host, company, is_own, default_credentials, named, need_approval, plain_key)


def company_of(card: ModelCard) -> str:
    # LiteLLM sends some of Azure's models by its OpenAI route.
    provider = "azure" if card.id.startswith("azure") else route(card)[1]
    known = (name for start, name in _COMPANY_OF_ROUTE.items() if provider.startswith(start))
    return next(known, provider)


def _given_url(card: ModelCard) -> str | None:
    """Return the model's URL, from api_base or from its id, as Hugging Face's route allows."""
    in_id = re.search(r"https?://.*", card.id, re.IGNORECASE)
    if in_id and card.api_base and origin(in_id[0]) != origin(card.api_base):
        raise SelfsightError(
            f"params.yaml: models.{card.slug}: its id and its api_base name two hosts. Keep one."
        )
    return in_id[0] if in_id else card.api_base


def default_base(card: ModelCard) -> str | None:
    """Return the URL that LiteLLM would use with no api_base, if it reports one."""
    return _defaults(card)[1]


def _defaults(card: ModelCard) -> tuple[str | None, str | None]:
    name, provider = route(card)
    if provider not in _SIGN_IN:
        # LiteLLM raises for a provider that has no default host.
        with suppress(litellm.BadRequestError):
            _, _, key, url = litellm.get_llm_provider(f"{provider}/{name}")
            return key, url
    return None, None


def _missing_keys(card: ModelCard) -> list[str]:
    """Return the variables that could hold the provider's key, or [] if one of them is set."""
    company = company_of(card)
    if company in ("openai", "azure"):
        names = _listed_key_names(card)
        return [] if any(map(os.environ.get, names)) else names
    missing = litellm.validate_environment(litellm_id(card))["missing_keys"]
    return sorted(name for name in missing if name.endswith("_API_KEY"))


def _listed_key_names(card: ModelCard) -> list[str]:
    company = company_of(card)
    if company == "azure":
        names = ["AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AI_API_KEY"]
        return [*(names[::-1] if card.id.startswith("azure_ai/") else names), "AZURE_AD_TOKEN"]
    return [f"{company.upper()}_API_KEY", *_OTHER_KEY_NAMES.get(company, ())]


def _key_names(card: ModelCard) -> list[str]:
    return [*_listed_key_names(card), *_missing_keys(card)]


def _default_key(card: ModelCard, key_names: list[str]) -> list[str]:
    """Return the variable that the provider's key comes from, as a list of at most one."""
    found_by_litellm = _defaults(card)[0]
    holding_it = [name for name, value in os.environ.items() if value == found_by_litellm]
    is_set = [name for name in (*key_names, *holding_it) if os.environ.get(name)]
    return (is_set or _missing_keys(card) or company_secrets(company_of(card)))[:1]


def company_secrets(company: str) -> list[str]:
    """Return the names of the variables that are set and look like this company's credentials."""
    prefix = f"{company.upper()}_"
    return sorted(name for name in os.environ if name.startswith(prefix) and is_secret_name(name))
