import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from loomtui.models.embedding import files
from loomtui.models.errors import EmbedderUnavailable
from tests.support.embedding import use_local_model


@pytest.fixture
async def hub(loom, settings, tmp_path):
    """A stand-in for Hugging Face that serves the real files, and the environment that points at it."""
    await use_local_model(loom)
    found = files.find(settings.config.embedding)
    served = {"tokenizer.json": found.tokenizer.read_bytes(), "model.onnx": found.network.read_bytes()}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            data = served.get(self.path.rpartition("/")[2])
            self.send_response(200 if data else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header(
                *(("ETag", hashlib.sha256(data).hexdigest()) if data else ("X-Error-Code", "EntryNotFound"))
            )
            self.send_header("Content-Length", str(len(data or b"")))
            self.end_headers()
            return data or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked = []
    server.env = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path / "hub")}
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


async def test_the_model_is_fetched_once_and_vectors_are_filled_in_later(cli, hub, tmp_path):
    note = tmp_path / "note.txt"
    note.write_text("My car broke down on the motorway.")
    offline = await cli("ingest", note, env=hub.env | {"HF_HUB_OFFLINE": "1"})
    assert "keywords only" in offline.err and "could not be downloaded" in offline.err
    by_keyword = await cli("search", "motorway", "--json", env=hub.env)
    assert len(by_keyword.json) == 1 and "keywords only" in by_keyword.err and not hub.asked

    online = await cli("ingest", note, env=hub.env)
    assert "Downloading the embedding model" in online.err and "keywords only" not in online.err
    assert all("/resolve/" in path for path in hub.asked)
    hub.asked.clear()
    assert len((await cli("search", "vehicle trouble", "--json", env=hub.env)).json) == 1
    assert not hub.asked


async def test_a_folder_serves_as_the_model(loom, settings, tmp_path):
    await use_local_model(loom)
    found = files.find(settings.config.embedding)
    settings.update({"embedding.name": str(tmp_path)})
    with pytest.raises(EmbedderUnavailable, match="lacks"):
        await loom.models.embedder.fetch()
    (tmp_path / "model.onnx").symlink_to(found.network)
    (tmp_path / "tokenizer.json").symlink_to(found.tokenizer)
    car, vehicle, soup = await loom.models.embedder.passages(["my car broke down", "vehicle trouble", "tomato soup"])
    assert car @ vehicle > 0.4 > car @ soup and car @ car == pytest.approx(1, abs=1e-5)


async def test_a_damaged_model_is_a_plain_error(loom, settings, tmp_path):
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("junk")
    settings.update({"embedding.name": str(tmp_path)})
    with pytest.raises(EmbedderUnavailable, match="does not run"):
        await loom.models.embedder.queries(["hello"])
