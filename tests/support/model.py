"""An OpenAI-compatible server on loopback whose answers a test scripts.

Each request takes the next queued answer; with none queued, what `respond_with` gives; failing that, a request for
JSON gets the emptiest value that fits its schema, and any other gets "OK.".
"""

import json
import re
import select
import threading
import zlib
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    text: str = ""
    reasoning: str = ""
    calls: list = field(default_factory=list)  # (name, arguments as a dict or as raw text)
    status: int = 200  # for any other, `text` is the error's message
    then: str = "finish"  # after the text: finish, length, stall, drop or garble
    usage: tuple | None = (100, 20)


class ScriptedModel:
    name = "openai/scripted"

    def __init__(self):
        self.requests = []  # the body of each chat request
        self.embedded = []  # each text that was sent to be embedded
        self.headers = []  # of every request
        self.stalled = threading.Event()  # an answer has reached its stall
        self.hung_up = threading.Event()  # the client left during a stall
        self._released = threading.Event()
        self._queue = deque()
        self._responder = None

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"model": self}))
        self._server.handle_error = lambda *_: None  # Clients hang up on purpose.
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.address}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def stop(self):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    def queue(self, answer):
        self._queue.append(answer)
        return self

    def say(self, text, *, reasoning=""):
        return self.queue(Answer(text, reasoning))

    def call(self, tool, /, **arguments):
        return self.queue(Answer(calls=[(tool, arguments)]))

    def answer_json(self, value):
        return self.say(json.dumps(value))

    def respond_with(self, responder):
        """`responder(body)` returns text, an `Answer`, a value to send as JSON, or None for the default."""
        self._responder = responder
        return self

    def fail(self, status, message="Scripted failure"):
        return self.queue(Answer(message, status=status))

    def overflow(self):
        return self.fail(400, "This model's maximum context length is 4096 tokens. However, you requested more.")

    def stall(self, after=""):
        """Send `after`, then nothing until the client leaves or `release` is called."""
        return self.queue(Answer(after, then="stall"))

    def release(self):
        self._released.set()

    def drop(self, after="Half a"):
        return self.queue(Answer(after, then="drop"))

    def garble(self, after=""):
        return self.queue(Answer(after, then="garble"))

    def prompt(self, index=-1):
        """All the text of one request's messages."""
        return "\n".join(str(message.get("content") or "") for message in self.requests[index]["messages"])

    def _answer(self, body):
        self.requests.append(body)
        if self._queue:
            return self._queue.popleft()
        answer = self._responder(body) if self._responder else None
        if answer is None:
            schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
            answer = json.dumps(emptiest(schema)) if schema else "OK."
        if isinstance(answer, Answer):
            return answer
        return Answer(answer if isinstance(answer, str) else json.dumps(answer))


def emptiest(schema):
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return emptiest(schema["anyOf"][-1])
    if schema.get("type") == "object":
        return {name: emptiest(schema["properties"][name]) for name in schema.get("required", ())}
    return {"array": [], "string": "", "integer": 0, "number": 0, "boolean": False}.get(schema.get("type"))


def _bag_of_words(text, model):
    """Texts that share words get near vectors, and each model name has a space of its own."""
    vector = [0.0] * 64
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(f"{model} {word}".encode()) % 64] += 1
    return vector


class _Handler(BaseHTTPRequestHandler):
    model: ScriptedModel

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.model.headers.append(self.headers)
        self._send({"data": [{"id": "scripted", "meta": {"n_ctx": 4096}}], "models": [{"name": "scripted"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.model.headers.append(self.headers)
        if self.path.endswith("/embeddings"):
            self.model.embedded += body["input"]
            vectors = [_bag_of_words(text, body["model"]) for text in body["input"]]
            data = [{"object": "embedding", "index": at, "embedding": row} for at, row in enumerate(vectors)]
            self._send({"data": data, "model": body["model"], "usage": {"prompt_tokens": 1, "total_tokens": 1}})
        elif self.path == "/api/show":
            self._send({"model_info": {"llama.context_length": 131072}, "capabilities": ["tools"], "template": "tools"})
        elif (answer := self.model._answer(body)).status != 200:
            self._send({"error": {"message": answer.text, "type": "scripted"}}, answer.status)
        elif self.path == "/api/chat":  # Ollama's own protocol
            message = {"role": "assistant", "content": answer.text}
            self._send({"model": "scripted", "message": message, "done": True, "done_reason": "stop", "eval_count": 1})
        else:
            self._stream(answer)

    def _send(self, value, status=200):
        data = json.dumps(value).encode() + b"\n"
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, answer):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if answer.reasoning:
            self._delta({"reasoning_content": answer.reasoning})
        step = max(12, len(answer.text) // 20)
        for start in range(0, len(answer.text), step):
            self._delta({"content": answer.text[start : start + step]})
        for index, (name, arguments) in enumerate(answer.calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            opening = {"id": f"call_{len(self.model.requests)}_{index}", "type": "function"}
            self._delta(
                {"tool_calls": [{"index": index, **opening, "function": {"name": name, "arguments": text[:4]}}]}
            )
            self._delta({"tool_calls": [{"index": index, "function": {"arguments": text[4:]}}]})
        if answer.then == "garble":
            self.wfile.write(b'data: {"choices": [{"delta": \x00 oops\n\n')
        if answer.then in ("drop", "garble") or (answer.then == "stall" and not self._wait_for_release()):
            return
        self._delta({}, "length" if answer.then == "length" else "tool_calls" if answer.calls else "stop")
        if answer.usage:
            sent, received = answer.usage
            usage = {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
            self._chunk(choices=[], usage=usage)
        self.wfile.write(b"data: [DONE]\n\n")

    def _wait_for_release(self):
        self.model.stalled.set()
        while not self.model._released.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                self.model.hung_up.set()
                return False
        return True

    def _delta(self, delta, finish=None):
        self._chunk(choices=[{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}])

    def _chunk(self, **fields):
        chunk = {"id": "scripted", "object": "chat.completion.chunk", "created": 1, "model": "scripted", **fields}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
