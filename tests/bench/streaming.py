"""A model that writes Markdown at 50 pieces of four characters a second, as a hosted model does."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_PART = (
    "The launch stays on **9 April**, since the contract is signed and the supplier has confirmed the first delivery. "
    "Two things could still move it: the review of the price list, which Dana expects on Friday, and the permit.\n\n"
    "- Ask Ana whether the `invoice` run can start a week early.\n"
    "- Book the venue once the permit is there.\n"
    "- Tell the pilot customers what changes for them.\n\n"
)
REPLY_END = "That is all."
REPLY = _PART * 4 + REPLY_END
_PIECE, _PAUSE = 4, 0.02


class StreamingModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.streaming = threading.Event()
        self.unending = False
        self.config = (
            f'[model]\nname = "openai/paced"\napi_base = "http://127.0.0.1:{self.server_port}/v1"\n'
            "context_window = 32000\n[curation]\nenabled = false\n"
        )
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details: object) -> None:
        self.shutdown()
        super().__exit__(*details)

    @contextmanager
    def endless(self) -> Iterator[None]:
        self.streaming.clear()
        self.unending = True
        try:
            yield
        finally:
            self.unending = False


class _Handler(BaseHTTPRequestHandler):
    server: StreamingModel

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.server.streaming.set()
        with suppress(ConnectionError):
            while self.server.unending:
                self._write(_PART)
            self._write(REPLY)
            self._send({}, "stop")
            self.wfile.write(b"data: [DONE]\n\n")

    def _write(self, text: str) -> None:
        for start in range(0, len(text), _PIECE):
            self._send({"content": text[start : start + _PIECE]}, None)
            time.sleep(_PAUSE)

    def _send(self, delta: dict[str, str], finish: str | None) -> None:
        choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}
        chunk = {"id": "paced", "object": "chat.completion.chunk", "created": 1, "model": "paced", "choices": [choice]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
