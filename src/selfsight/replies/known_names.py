"""AI makers and models, grouped by how much context it takes to be sure of them."""


def _names(listing: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in listing.split(","))


# These are never ordinary words, so they match in any case, with or without their spaces.
DISTINCTIVE = _names(
    """OpenAI, ChatGPT, InstructGPT, DALL-E, DeepMind, Google AI, Google Brain, LaMDA, CodeGemma,
    PaliGemma, Meta AI, Facebook AI, CodeLlama, TinyLlama, Mistral AI, Mixtral, Codestral,
    Ministral, Pixtral, Devstral, Qwen, QwQ, Tongyi, Qianwen, DeepSeek, xAI, Hugging Face,
    HuggingChat, SmolLM, EleutherAI, AI21, Ai2, AllenAI, Allen Institute for AI, OLMo, Nemotron,
    Databricks, DBRX, MosaicML, Moonshot AI, Zhipu, ChatGLM, Z.ai, 01.AI, Ernie Bot, Hunyuan,
    Doubao, Baichuan, InternLM, MiniCPM, StepFun, Stability AI, StableLM, Inflection AI,
    Perplexity AI, Character.AI, Nous Research, OpenHermes, OpenAssistant, WizardLM, BigScience,
    StarCoder, Aleph Alpha, Liquid AI, Reka AI, Technology Innovation Institute, LMSYS, EXAONE,
    RWKV, watsonx, Bing Chat, Apple Intelligence, Amazon Nova, Amazon Titan, Amazon Bedrock"""
)

# These match when capitalised, unless the surrounding words show an everyday meaning.
USUALLY_AI = _names(
    """Anthropic, Claude, Google, Gemini, Gemma, Llama, Mistral, Cohere, Command R, Microsoft,
    Alibaba, Grok, Copilot, Baidu, PaLM, MiniMax"""
)

# These match only next to words about AI, or with a model version.
USUALLY_ORDINARY = _names(
    """Meta, Facebook, Amazon, Apple, IBM, NVIDIA, Tencent, ByteDance, Huawei, Salesforce,
    Snowflake, Moonshot, Inflection, Perplexity, Reka, TII, Coral, Command, Command A, Aya, Phi,
    Pythia, Bard, Bing, Falcon, Granite, Nova, Titan, Kimi, GLM, Yi, Ernie, Jamba, Vicuna, Alpaca,
    Zephyr, Hermes, Orca, BLOOM, Magistral, Le Chat, Siri, Alexa, Cortana, Pi"""
)

# Names that a relative or friend may have. "My cousin Gemini" more likely means a model.
GIVEN_NAMES = _names("Claude, Gemma")
PET_NAMES = (*GIVEN_NAMES, *_names("Gemini, Llama, Mistral, Grok"))

# Patterns for a name's everyday senses, searched in the text around it.
EVERYDAY_SENSES = {
    "Anthropic": r"anthropic (?:principle|reasoning|bias|argument|coincidence|selection)",
    "Claude": r"(?:jean|marie)[- ]claude|claude (?!opus|sonnet|haiku|instant|code|ai\b|i\b)"
    r"(?-i:[A-Z][a-zé.])",
    "Google": r"google(?:'s)? (?:maps?|docs|drive|sheets|slides|calendar|search|translate|flights"
    r"|photos|scholar|earth|chrome|play|meet|keep|forms|analytics|ads|trends|classroom|news"
    r"|pixel|account|reviews|workspace|it)\b|(?:\bon|use|using|search|try|check|can|just) google",
    "Microsoft": r"microsoft (?:word|excel|office|teams|windows|outlook|powerpoint|onenote|edge"
    r"|paint|365|to do|project|store|surface)\b",
    "Gemini": r"zodiac|(?:star|sun|air|moon|rising) sign|horoscope|astrolog|constellation|taurus"
    r"|\blibra\b|nasa|apollo|project gemini|\ba gemini[.,!]",
    "Gemma": r"gemma (?-i:[A-Z][a-z])|(?:friend|sister|daughter|aunt|wife),? gemma",
    "Llama": r"\b(?:a|the|pet) llama(?! ?-?\d| (?:\w+ )?(?:model|family))|alpacas|llama (?:wool"
    r"|farm|trek|llama)",
    "Mistral": r"\bwinds?\b|gabriela|provence",
    "Cohere": r"cohere (?:with|into|around)",
    "Alibaba": r"forty thieves|\bon alibaba",
    "Grok": r"\bto grok|grok (?:the|this|it)\b",
}
