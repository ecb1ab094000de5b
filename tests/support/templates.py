"""Real chat templates, read from the installed trl wheel, on a small tokenizer."""

import functools
import re
from importlib.metadata import distribution

import transformers
from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers

FOLDER = distribution("trl").locate_file("trl/chat_templates")
NAMES = sorted(path.stem for path in FOLDER.glob("*.jinja"))
# What the real tokenizers hold as single tokens. The second kind is not marked as special.
CONTROL = re.compile(
    r"<[|\uff5c][\w\u2581/\"]+[|\uff5c]?>|<\w+\|>|\[/?[A-Z_]{4,}\]|<(?:start|end)_of_\w+>|</s>"
)
WORDS = re.compile(r"</?(?:think|tool_call|tool_response|arg_key|arg_value|assistant)>")
# Some templates build these from a role's name.
ROLES = ["<|user|>", "<|assistant|>", "<|system|>", "<|tool|>"]


def source(name):
    return (FOLDER / f"{name}.jinja").read_text(encoding="utf-8")


def tokenizer_for(template):
    """One token for each byte, and one for each of the template's control words."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    words = Tokenizer(models.BPE({letter: at for at, letter in enumerate(alphabet)}, []))
    words.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    words.decoder = decoders.ByteLevel()
    words.add_special_tokens(sorted({*CONTROL.findall(template or ""), *ROLES}))
    words.add_tokens([AddedToken(word) for word in sorted(set(WORDS.findall(template or "")))])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, bos_token="<bos>", eos_token="<eos>", chat_template=template
    )


@functools.cache
def tokenizer(name):
    """`name` is one of trl's templates, or a model on the hub."""
    if "/" in name:
        return transformers.AutoTokenizer.from_pretrained(name)
    return tokenizer_for(source(name))
