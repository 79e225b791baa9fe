import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from loomtui.domain.errors import BadInput
from tests.support.loop import now, say


@pytest.fixture
def phone(settings, monkeypatch):
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            server.told.append((self.path, json.loads(self.rfile.read(int(self.headers["content-length"])))))
            self.send_response(200)
            self.end_headers()

    server = HTTPServer(("127.0.0.1", 0), Receiver)
    server.told = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("TOPIC", "mine")
    settings.update({"serve.notify": [f"json://127.0.0.1:{server.server_port}/${{TOPIC}}"]})
    yield server
    server.shutdown()
    server.server_close()


async def test_a_grave_card_is_told_once_by_its_title_and_nothing_local_only_is(loom, phone, tmp_path):
    await say(loom, "Approve payroll", kind="task", due=now(loom))
    await say(loom, "Water the plants by Wednesday", kind="task")
    (note := tmp_path / "private.md").write_text("- [ ] Call the clinic by 2026-03-02\n")
    await loom.memory.intake.files([note], mine=True)
    await loom.memory.intake.set_local_only(str(note), True)
    await loom.loop.tick()
    assert len(await loom.cards.list()) == 3

    await loom.notices.send()
    await loom.notices.send()

    assert [(path, told["message"]) for path, told in phone.told] == [("/mine", "Approve payroll")]


async def test_an_address_that_is_not_understood_is_named_by_its_place(loom):
    loom.settings.update({"serve.notify": ["nonsense-with-a-token"]})
    await say(loom, "Approve payroll", kind="task", due=now(loom))
    with pytest.raises(BadInput, match=r"^Address 1 under \[serve\] notify"):
        await loom.notices.send()
