"""Thinking models behind servers that enforce each provider's documented rules.

A vendor is the `reply` of a `Provider`. It reads a request in the provider's own format, rejects
it if a rule is broken, and otherwise thinks and then lets `policy` answer. The policy sees the
conversation in OpenAI's chat format. Rules that a provider enforces by doing worse in silence are
rejections here too, so that a test notices.
"""

import hashlib
import json
from typing import NamedTuple

from aiohttp import web

from support.server import Seen, completion, failure


class BrokenRule(Exception):
    pass


def require(holds, rule):
    if not holds:
        raise BrokenRule(rule)


class Turn(NamedTuple):
    """`calls` are (id, name, arguments). `cut` says that the token limit ended the reply."""

    thought: str
    text: str
    calls: list
    thought_tokens: int
    written: int
    cut: bool


def signed(thought):
    return hashlib.sha256(thought.encode()).hexdigest()


def thought_after(messages):
    """Each turn of each conversation has a thought of its own, so a mix-up shows."""
    turns = sum(message["role"] == "assistant" for message in messages)
    opening = next(message["content"] for message in messages if message["role"] == "user")
    return f"Step {turns} of {signed(opening)[:8]}. The answer is A. No, that fails."


class Vendor:
    """`read` gives the messages and the token limit. An assistant's has the `thought` sent back."""

    effort = None
    path = "/v1"

    def __init__(self, policy, thought_tokens=1500):
        self.policy, self.thought_tokens = policy, thought_tokens
        self.broken = []
        self.deepest_turn = 0

    def __call__(self, seen):
        try:
            messages, limit = self.read(seen.body)
            for index, message in enumerate(messages):
                if message["role"] == "assistant" and seen.body.get("tools"):
                    self.check_returned(message, thought_after(messages[:index]))
        except BrokenRule as rule:
            self.broken.append(str(rule))
            return self.rejection(str(rule))
        return self.write(self._turn(seen, messages, limit))

    def _turn(self, seen, messages, limit):
        thought = thought_after(messages)
        if limit <= self.thought_tokens:
            return Turn(thought, "", [], limit, limit, True)
        turns = sum(message["role"] == "assistant" for message in messages)
        self.deepest_turn = max(self.deepest_turn, turns + 1)
        body = {"messages": messages} | ({"tools": True} if seen.body.get("tools") else {})
        said = self.policy(Seen("able", messages[-1]["content"], body, {}))
        said = (completion(said) if isinstance(said, str) else said)["choices"][0]["message"]
        calls = [
            (f"call_{turns}_{n}", f["function"]["name"], json.loads(f["function"]["arguments"]))
            for n, f in enumerate(said.get("tool_calls", ()))
        ]
        text = said["content"] or ""
        written = self.thought_tokens + len(text) // 4 + 1
        return Turn(thought, text, calls, self.thought_tokens, written, False)

    def check_returned(self, message, thought):
        require(message["thought"] == thought, "an earlier turn's reasoning was not passed back")

    def rejection(self, rule):
        return failure(400, rule, type="invalid_request_error")


class ChatFormat(Vendor):
    limit_name = "max_tokens"

    def read(self, body):
        waiting = []
        for message in body["messages"]:
            if message["role"] == "tool":
                require(message["tool_call_id"] in waiting, "a tool result answers no call")
                waiting.remove(message["tool_call_id"])
            else:
                require(not waiting, "a tool call has no result")
                waiting = [call["id"] for call in message.get("tool_calls") or ()]
        messages = [{**m, "thought": self.thought_in(m)} for m in body["messages"]]
        return messages, body.get(self.limit_name) or body["max_completion_tokens"]

    def write(self, turn):
        calls = [
            {"id": id_, "type": "function", "function": {"name": name, "arguments": json.dumps(a)}}
            for id_, name, a in turn.calls
        ]
        finish = "length" if turn.cut else "tool_calls" if calls else "stop"
        fields = self.reasoning_fields(turn.thought) | ({"tool_calls": calls} if calls else {})
        body = completion(turn.text, finish, tokens=(50, turn.written), **fields)
        body["usage"]["completion_tokens_details"] = {"reasoning_tokens": turn.thought_tokens}
        return body


class OpenAIChat(ChatFormat):
    """https://platform.openai.com/docs/guides/reasoning

    Reasoning is hidden and counts towards `max_completion_tokens`. `max_tokens`, logprobs and any
    temperature but 1 are refused. The id is one that LiteLLM does not list, as on Azure.
    """

    id = "openai/our-deployment"
    limit_name = "max_completion_tokens"

    def read(self, body):
        unsupported = "Unsupported parameter: '{}' is not supported with this model."
        instead = " Use 'max_completion_tokens' instead."
        require("max_tokens" not in body, unsupported.format("max_tokens") + instead)
        require(not body.get("logprobs"), unsupported.format("logprobs"))
        require(body.get("temperature", 1) == 1, "Unsupported value: 'temperature' must be 1.")
        return super().read(body)

    def thought_in(self, message):
        return None

    def check_returned(self, message, thought):
        """Chat Completions gives no reasoning out, and takes none back."""

    def reasoning_fields(self, thought):
        return {}


class OpenAIResponses(Vendor):
    """https://cookbook.openai.com/examples/responses_api/reasoning_items

    A turn's reasoning item goes back before its function calls.
    """

    id = "openai/responses/gpt-5"

    def read(self, body):
        require(body.get("temperature", 1) == 1, "Unsupported parameter: 'temperature'.")
        messages, thought = [], None
        for item in body["input"]:
            kind = item.get("type", "message")
            if kind == "reasoning":
                thought = item.get("encrypted_content")
            elif kind == "function_call_output":
                messages.append({"role": "tool", "content": text_of(item["output"])})
            elif kind == "message" and item["role"] != "assistant":
                messages.append({"role": item["role"], "content": text_of(item["content"])})
            elif messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": "", "thought": thought})
        return messages, body["max_output_tokens"]

    def check_returned(self, message, thought):
        super().check_returned(message, signed(thought))

    def write(self, turn):
        secret = signed(turn.thought)
        output = [
            {"type": "reasoning", "id": f"rs_{secret}", "summary": [], "encrypted_content": secret}
        ]
        if turn.text:
            output.append(responses_message(type="output_text", text=turn.text, annotations=[]))
        for id_, name, arguments in turn.calls:
            call = {"call_id": id_, "name": name, "arguments": json.dumps(arguments)}
            output.append({"type": "function_call", "id": f"fc_{id_}", **call})
        return responses_body(output, turn.written, turn.thought_tokens, turn.cut)


def responses_message(**part):
    head = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    return {**head, "content": [part]}


def responses_body(output, written=10, thought_tokens=0, cut=False):
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "gpt-5-served",
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": 50,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": thought_tokens},
            "total_tokens": 50 + written,
        },
    }


def text_of(content):
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


class DeepSeek(ChatFormat):
    """https://api-docs.deepseek.com/guides/thinking_mode

    With tools, every earlier turn's `reasoning_content` goes back, or the answer is a 400.
    A temperature is accepted, and has no effect.
    """

    id = "deepseek/deepseek-reasoner"

    def read(self, body):
        require(not body.get("logprobs"), "logprobs is not supported in thinking mode")
        return super().read(body)

    def thought_in(self, message):
        return message.get("reasoning_content")

    def reasoning_fields(self, thought):
        return {"reasoning_content": thought}


class OpenRouter(ChatFormat):
    """https://openrouter.ai/docs/use-cases/reasoning-tokens

    `reasoning_details` goes back unchanged. A reply names its `provider`, and `usage.cost` is what
    was charged.
    """

    id = "openrouter/some-lab/thinker"

    def thought_in(self, message):
        return message.get("reasoning_details")

    def check_returned(self, message, thought):
        super().check_returned(message, self.reasoning_fields(thought)["reasoning_details"])

    def reasoning_fields(self, thought):
        details = [
            {"type": "reasoning.text", "text": thought, "index": 0},
            {"type": "reasoning.encrypted", "data": signed(thought), "index": 1},
        ]
        return {"reasoning": thought, "reasoning_details": details}

    def write(self, turn):
        body = super().write(turn)
        return body | {"provider": "Alpha", "usage": body["usage"] | {"cost": 0.001}}


class Anthropic(Vendor):
    """https://docs.claude.com/en/docs/build-with-claude/extended-thinking

    Thinking blocks go back first in their turn, with their signatures. The budget is at least
    1,024 and under `max_tokens`, and the temperature cannot be changed.
    """

    id = "anthropic/claude-sonnet-4-5"
    effort = "medium"
    path = ""

    def read(self, body):
        thinking = body.get("thinking") or {}
        require(thinking.get("type") == "enabled", "thinking was turned off")
        require(thinking["budget_tokens"] >= 1024, "`budget_tokens` must be at least 1024")
        require(
            thinking["budget_tokens"] < body["max_tokens"],
            "`max_tokens` must be greater than `thinking.budget_tokens`",
        )
        require(body.get("temperature", 1) == 1, "`temperature` may only be 1 with thinking")
        messages = []
        for message in body["messages"]:
            blocks = message["content"]
            results = [b for b in blocks if isinstance(b, dict) and b["type"] == "tool_result"]
            messages += [{"role": "tool", "content": text_of(b["content"])} for b in results]
            if not results:
                messages.append({**message, "content": text_of(blocks), "thought": blocks[0]})
        return messages, body["max_tokens"]

    def check_returned(self, message, thought):
        super().check_returned(message, self._block(thought))

    def _block(self, thought):
        return {"type": "thinking", "thinking": thought, "signature": signed(thought)}

    def write(self, turn):
        blocks = [self._block(turn.thought)]
        blocks += [{"type": "text", "text": turn.text}] if turn.text else []
        blocks += [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in turn.calls]
        return {
            **{"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-served"},
            "content": blocks,
            "stop_reason": "max_tokens" if turn.cut else "tool_use" if turn.calls else "end_turn",
            "usage": {"input_tokens": 50, "output_tokens": turn.written},
        }


class Gemini(Vendor):
    """https://ai.google.dev/gemini-api/docs/thought-signatures

    The first function call of a turn has a signature, which goes back on that same part. Thinking
    is on by default, is hidden, and counts towards the output limit.
    """

    id = "gemini/gemini-3-pro-preview"
    path = ""

    def read(self, body):
        messages = []
        for content in body["contents"]:
            parts = [
                {name.replace("_", "").lower(): p[name] for name in p} for p in content["parts"]
            ]
            results = [p["functionresponse"]["response"] for p in parts if "functionresponse" in p]
            messages += [{"role": "tool", "content": self._result(each)} for each in results]
            if not results:
                calls = [part for part in parts if "functioncall" in part]
                role = "assistant" if content["role"] == "model" else "user"
                messages.append({"role": role, "content": text_of(parts), "calls": calls})
        return messages, body["generationConfig"]["max_output_tokens"]

    def _result(self, response):
        """A result must be an object, so any other is wrapped in one."""
        return response["content"] if list(response) == ["content"] else json.dumps(response)

    def check_returned(self, message, thought):
        for first in message["calls"][:1]:
            rule = "Function call is missing a thought_signature in functionCall parts."
            require(first.get("thoughtsignature") == signed(thought), rule)

    def write(self, turn):
        parts = [{"text": turn.text}] if turn.text else []
        parts += [{"functionCall": {"name": name, "args": given}} for _, name, given in turn.calls]
        if parts:
            parts[-len(turn.calls) if turn.calls else 0]["thoughtSignature"] = signed(turn.thought)
        finish = "MAX_TOKENS" if turn.cut else "STOP"
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
            "usageMetadata": {
                "promptTokenCount": 50,
                "candidatesTokenCount": turn.written - turn.thought_tokens,
                "thoughtsTokenCount": turn.thought_tokens,
                "totalTokenCount": 50 + turn.written,
            },
        }


class Ollama(Vendor):
    """https://docs.ollama.com/api/chat, and /capabilities/tool-calling

    A model that can think does so by default, and its `thinking` goes back with its turn.
    Arguments are objects. A prompt past `num_ctx` is cut in silence, unless `truncate` is false.
    """

    id = "ollama/qwen3:8b"
    path = ""

    def __call__(self, seen):
        # LiteLLM asks /api/show what the model can do.
        return (
            {"template": "{{ .Tools }}"} if list(seen.body) == ["name"] else super().__call__(seen)
        )

    def read(self, body):
        require("messages" in body, "the roles were flattened into one prompt")
        for message in body["messages"]:
            for call in message.get("tool_calls") or ():
                require(isinstance(call["function"]["arguments"], dict), "arguments: not a map")
        tokens = sum(len(message.get("content") or "") for message in body["messages"]) // 4
        if tokens > body["options"].get("num_ctx", 4096):
            require(body.get("truncate") is False, "the prompt was cut in silence")
            raise BrokenRule("the input length exceeds the context length")
        messages = [{**m, "thought": m.get("thinking")} for m in body["messages"]]
        return messages, body["options"]["num_predict"]

    def write(self, turn):
        calls = [{"function": {"name": name, "arguments": given}} for _, name, given in turn.calls]
        message = {"role": "assistant", "content": turn.text, "thinking": turn.thought}
        return {
            "model": "qwen3:8b",
            "message": message | ({"tool_calls": calls} if calls else {}),
            "done": True,
            "done_reason": "length" if turn.cut else "stop",
            "prompt_eval_count": 50,
            "eval_count": turn.written,
        }

    def rejection(self, rule):
        return web.json_response({"error": rule}, status=400)


VENDORS = (OpenAIChat, OpenAIResponses, Anthropic, Gemini, DeepSeek, OpenRouter, Ollama)


def add_vendor(study, serve, vendor, slug="m", **settings):
    """Add the vendor's model with no limit stated, and return its server."""
    provider = serve(vendor)
    own = {"id": vendor.id, "api_base": provider.root + vendor.path}
    study.add(provider, slug, trials=True, **own | {"reasoning_effort": vendor.effort} | settings)
    return provider
