"""Stand-ins on loopback for the providers that set-up offers. Each speaks its provider's protocol, with its quirks.

Behind each is the same small mind. It thinks for `thinking` tokens whatever it is told, calls the first tool it is
offered, answers a tool's result, and fills in a schema. What it cannot say within the request's limit is cut off.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from loomtui.settings.sections.models import ModelConfig
from tests.support.model import emptiest

THOUGHT = "Let me see."
SIGNATURE = "c2lnbmVk"


class Refusal(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


@dataclass
class Said:
    text: str = ""
    tool: str | None = None
    cut_off: bool = False


class Provider:
    """A provider that follows OpenAI's chat protocol."""

    model = "openai/gpt-5.4-mini"
    base = "/v1"
    reasoning_field = None  # OpenAI keeps its thinking to itself.

    def __init__(self):
        self.thinking = 2500
        self.requests = []
        self.refusal = None

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"provider": self}))
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.base}"
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def config(self, **keys):
        return ModelConfig(**{"name": self.model, "api_base": self.url} | keys)

    def about(self, path):
        """The answer to a request that is not a chat, or None."""

    def think(self, limit, tool, answered, schema):
        if limit is not None and limit <= self.thinking:
            return Said(cut_off=True)
        if tool and not answered:
            return Said(tool=tool)
        return Said(json.dumps(emptiest(schema)) if schema else "OK.")

    def check(self, body):
        """Raise a `Refusal` where the real one would."""

    def usage(self):
        return {"prompt_tokens": 100, "completion_tokens": self.thinking, "total_tokens": 100 + self.thinking}

    def chat(self, body):
        """A list of server-sent events, or one JSON value."""
        self.check(body)
        tool = body["tools"][0]["function"]["name"] if body.get("tools") else None
        instruction = str(body["messages"][0]["content"]).partition("JSON Schema:\n\n")[2]
        limit = body.get("max_tokens") or body.get("max_completion_tokens")
        said = self.think(limit, tool, body["messages"][-1]["role"] == "tool", instruction and json.loads(instruction))
        message = {"role": "assistant", "content": said.text}
        if said.tool:
            function = {"name": said.tool, "arguments": "{}"}
            message["tool_calls"] = [{"index": 0, "id": "call12345", "type": "function", "function": function}]
        finish = "length" if said.cut_off else "tool_calls" if said.tool else "stop"
        frame = {"id": "a", "created": 1, "model": body["model"]}
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return frame | {"object": "chat.completion", "choices": [choice], "usage": self.usage()}
        frame["object"] = "chat.completion.chunk"
        deltas = [(self.thought(), None), (message, None), ({}, finish)]
        chunks = [frame | {"choices": [{"index": 0, "delta": delta, "finish_reason": end}]} for delta, end in deltas]
        return [*chunks, frame | {"choices": [], "usage": self.usage()}, "[DONE]"]

    def thought(self):
        return {"role": "assistant"} | ({self.reasoning_field: THOUGHT} if self.reasoning_field else {})


def _error(status, message):
    return Refusal(status, {"error": {"message": message, "type": "invalid_request_error"}})


def _calls(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


class OpenAI(Provider):
    def check(self, body):
        if "max_tokens" in body:
            raise _error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")


class Mistral(Provider):
    model = "mistral/mistral-medium-latest"

    def check(self, body):
        if body.get("reasoning_effort") not in (None, "none", "high"):
            raise _error(400, "reasoning_effort is not supported for this model")


class XAI(Provider):
    model = "xai/grok-4.5-latest"
    reasoning_field = "reasoning_content"


class DeepSeek(Provider):
    model = "deepseek/deepseek-flash"
    reasoning_field = "reasoning_content"

    def check(self, body):
        if body.get("response_format", {}).get("type") == "json_schema":
            raise _error(400, "This response_format type is unavailable now")
        if not all(message.get("reasoning_content") for message in _calls(body)):
            raise _error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")


class Groq(Provider):
    """On the free tier, where a request and its output limit together may not pass the tokens of one minute."""

    model = "groq/openai/gpt-oss-120b"
    reasoning_field = "reasoning"

    def check(self, body):
        if any("reasoning_content" in message for message in body["messages"]):
            raise _error(400, "property 'reasoning_content' is unsupported")
        requested = len(json.dumps(body["messages"])) // 5 + (body.get("max_tokens") or 0)
        if requested > 8000:
            message = (
                f"Request too large for model `{body['model']}` on tokens per minute (TPM): Limit 8000, "
                f"Requested {requested}, please reduce your message size and try again."
            )
            raise Refusal(413, {"error": {"message": message, "type": "tokens", "code": "rate_limit_exceeded"}})


class OpenRouter(Provider):
    model = "openrouter/openrouter/auto"
    base = "/api/v1"
    DETAILS = ({"type": "reasoning.encrypted", "data": SIGNATURE, "index": 0},)

    def about(self, path):
        if path != "/api/v1/models":
            return None
        router = {"id": "openrouter/auto", "context_length": 2_000_000, "pricing": {"prompt": "-1", "completion": "-1"}}
        plain = {
            "id": "acme/plain",
            "context_length": 65_536,
            "pricing": {"prompt": "0.000002", "completion": "0.00001"},
            "architecture": {"input_modalities": ["text", "image"]},
            "top_provider": {"max_completion_tokens": 8192},
            "supported_parameters": ["temperature"],
        }
        return {"data": [router | {"supported_parameters": ["tools", "reasoning"]}, plain]}

    def check(self, body):
        if body.get("tools") and body["model"] == "acme/plain":
            raise Refusal(404, {"error": {"message": "No endpoints found that support tool use.", "code": 404}})

    def thought(self):
        return {"role": "assistant", "reasoning": THOUGHT, "reasoning_details": list(self.DETAILS)}

    def usage(self):
        return super().usage() | {"cost": 0.3}


class LMStudio(Provider):
    model = "openai/qwen/qwen3.5-9b"
    reasoning_field = "reasoning_content"
    window = 16_384

    def about(self, path):
        name = self.model.partition("/")[2]
        loaded = [{"id": name, "config": {"context_length": self.window}}]
        native = {"key": name, "max_context_length": 262_144, "loaded_instances": loaded}
        return {"/v1/models": {"data": [{"id": name}]}, "/api/v1/models": {"models": [native]}}.get(path)

    def check(self, body):
        if (tokens := len(json.dumps(body["messages"])) // 5) > self.window:
            message = (
                "The number of tokens to keep from the initial prompt is greater than the context length "
                f"(n_keep: {tokens} >= n_ctx: {self.window}). Try to load the model with a larger context length."
            )
            raise Refusal(400, {"error": message})


class Ollama(Provider):
    model = "ollama_chat/qwen3.5"
    base = ""
    capabilities = ("completion", "tools", "vision", "thinking")

    def about(self, path):
        details = {"qwen35.context_length": 262_144}
        shown = {"template": "{{ .Prompt }}", "capabilities": self.capabilities, "model_info": details}
        return shown if path == "/api/show" else None

    def chat(self, body):
        if body.get("think") and "thinking" not in self.capabilities:
            raise Refusal(400, {"error": f'"{body["model"]}" does not support thinking'})
        tool = body["tools"][0]["function"]["name"] if body.get("tools") else None
        answered = body["messages"][-1]["role"] == "tool"
        said = self.think(body["options"].get("num_predict"), tool, answered, body.get("format"))
        message = {"role": "assistant", "content": said.text, "thinking": THOUGHT}
        if said.tool:
            message["tool_calls"] = [{"function": {"name": said.tool, "arguments": {"event": "launch"}}}]
        end = {"done": True, "done_reason": "length" if said.cut_off else "stop", "eval_count": self.thinking}
        return {"model": body["model"], "message": message} | end


class Anthropic(Provider):
    model = "anthropic/claude-sonnet-5-5"
    base = ""

    def chat(self, body):
        tool = body["tools"][0]["name"] if body.get("tools") else None
        wanted = body.get("output_format") or body.get("output_config", {}).get("format") or {}
        said = self.think(body["max_tokens"], tool, "tool_result" in str(body["messages"][-1]), wanted.get("schema"))
        thinking = [
            {"type": "thinking_delta", "thinking": THOUGHT[:4]},
            {"type": "thinking_delta", "thinking": THOUGHT[4:]},
            {"type": "signature_delta", "signature": SIGNATURE},
        ]
        blocks = [({"type": "thinking", "thinking": ""}, thinking)]
        if said.tool:
            opening = {"type": "tool_use", "id": "toolu_1", "name": said.tool, "input": {}}
            blocks.append((opening, [{"type": "input_json_delta", "partial_json": "{}"}]))
        elif said.text:
            blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": said.text}]))
        message = {"id": "msg_1", "role": "assistant", "content": [], "usage": {"input_tokens": 100}}
        events = [{"type": "message_start", "message": message}]
        for index, (opening, deltas) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": opening})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        stop = "max_tokens" if said.cut_off else "tool_use" if said.tool else "end_turn"
        end = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": self.thinking}}
        return [*events, end, {"type": "message_stop"}]


class Gemini(Provider):
    model = "gemini/gemini-flash-latest"
    base = "/v1beta"

    def chat(self, body):
        settings = body["generationConfig"]
        schema = settings.get("response_schema") or settings.get("response_json_schema")
        self._check_enums([schema, body.get("tools")])
        parts = [part for content in body["contents"] for part in content["parts"]]
        for part in parts:
            if ("function_call" in part or "functionCall" in part) and part.get("thoughtSignature") != SIGNATURE:
                raise _error(400, "Function call is missing a thought_signature in functionCall parts.")
        tool = next(iter(body["tools"][0].values()))[0]["name"] if body.get("tools") else None
        answered = "function_response" in parts[-1] or "functionResponse" in parts[-1]
        said = self.think(settings.get("max_output_tokens"), tool, answered, schema)
        part = {"text": said.text}
        if said.tool:
            part = {"functionCall": {"name": said.tool, "args": {}}, "thoughtSignature": SIGNATURE}
        candidate = {"content": {"role": "model", "parts": [part]}}
        candidate["finishReason"] = "MAX_TOKENS" if said.cut_off else "STOP"
        usage = {"promptTokenCount": 100, "thoughtsTokenCount": self.thinking, "totalTokenCount": 100 + self.thinking}
        return [{"candidates": [candidate], "usageMetadata": usage}]

    def _check_enums(self, node):
        if isinstance(node, dict):
            for field in node.get("properties", {}).values():
                if field.get("type") == "object" and not field.get("properties"):
                    raise _error(400, "properties: should be non-empty for OBJECT type")
            node = list(node.values())
        for child in node if isinstance(node, list) else ():
            self._check_enums(child)


PROVIDERS = (Anthropic, OpenAI, Gemini, Mistral, Groq, DeepSeek, OpenRouter, XAI, Ollama, LMStudio)


class _Handler(BaseHTTPRequestHandler):
    provider: Provider

    def log_message(self, *_):
        pass

    def do_GET(self):
        about = self.provider.about(self.path)
        self._send(about or {}, 200 if about else 404)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if about := self.provider.about(self.path):
            return self._send(about)
        self.provider.requests.append(body)
        try:
            if self.provider.refusal:
                raise self.provider.refusal
            return self._send(self.provider.chat(body))
        except Refusal as refusal:
            return self._send(refusal.body, refusal.status)

    def _send(self, value, status=200):
        if isinstance(value, list):
            events = (event if isinstance(event, str) else json.dumps(event) for event in value)
            kind, text = "text/event-stream", "".join(f"data: {event}\n\n" for event in events)
        else:
            kind, text = "application/json", json.dumps(value) + "\n"
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())
