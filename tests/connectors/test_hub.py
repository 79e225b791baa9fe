"""What holds for every connector, shown with feeds."""

import asyncio
from datetime import timedelta

import pytest

from loomtui.clients.tls import require_loopback
from loomtui.connectors import kinds
from loomtui.domain.actions import Level
from loomtui.domain.errors import LoomError
from loomtui.ingest import limits
from loomtui.settings.settings import Settings
from loomtui.store import audit
from tests.support.mail_servers import write_certificate
from tests.support.programs import ROOT
from tests.support.samples import NOW
from tests.support.web_servers import Site, rss

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Blog</title><entry><id>1</id><title>a &lt; b</title>
<updated>2026-03-01T09:00:00+02:00</updated><author><name>Ann</name></author><content>Plain</content></entry></feed>"""


def feed(site, path="/feed", **more):
    return {"kind": "feed", "url": site.url + path} | more


async def test_reads_rss_and_atom_and_asks_only_for_changes(loom, site, stored):
    site.pages = {"/feed": rss("Launch"), "/old": (301, {"Location": "/atom"}, ""), "/atom": ATOM}
    for name, path in (("news", "/feed"), ("blog", "/old")):
        await loom.connectors.add(name, feed(site, path))
        await loom.connectors.sync(name)
    assert [(one.text, one.author, one.time.hour) for one in await stored()] == [
        ("Launch\n\nAbout Launch", "Example News", 10),
        ("a < b\n\nPlain", "Ann", 8),
    ]
    await loom.connectors.sync("news")
    assert site.log[-1] == ("GET", "/feed", 304)
    assert await loom.connectors.sync(due_only=True) == []


async def test_a_failing_source_backs_off_and_recovers(loom, site):
    loom.settings.update({"connectors.news": feed(site)})
    waits = []
    for _ in range(7):
        await loom.connectors.sync(due_only=True)
        (status,) = await loom.connectors.status()
        assert await loom.connectors.sync(due_only=True) == []
        waits.append((status.retry_at - loom.settings.clock.now()) / timedelta(minutes=1))
        loom.settings.clock.set(status.retry_at)
    assert waits == [5, 10, 20, 40, 80, 120, 120]
    assert (status.ok, status.error) == (False, "127.0.0.1 answered HTTP 404.")

    site.pages["/feed"] = rss("Back")
    await loom.connectors.sync(due_only=True)
    (status,) = await loom.connectors.status()
    assert (status.ok, status.error, status.retry_at, status.last_sync > NOW) == (True, None, None, True)


async def test_a_stalled_or_misconfigured_source_does_not_block_the_others(loom, site, stored):
    site.pages["/feed"] = rss("Launch")
    tables = {"slow": feed(site, "/stall"), "typo": {"kind": "feed", "ulr": "x"}, "news": feed(site)}
    loom.settings.update({"connectors": tables})
    syncing = asyncio.create_task(loom.connectors.sync())
    async for _ in loom.store.changes():
        if await stored():
            break
    assert not syncing.done()
    site.release.set()
    assert "[connectors.typo]" in (await syncing)[1].error


async def test_a_silent_server_times_out(loom, site):
    loom.settings.update({"connectors.slow": feed(site, "/stall", timeout=0.2)})
    assert "did not answer in time" in (await loom.connectors.sync())[0].error


async def test_a_cursor_does_not_move_without_its_records(loom, site, sync, monkeypatch):
    site.pages["/feed"] = rss("Launch")
    await loom.connectors.add("news", feed(site))
    with monkeypatch.context() as patch:
        patch.setattr("loomtui.store.index.put", lambda *arguments: 1 / 0)
        assert (await loom.connectors.sync())[0].error
    assert (await sync()).added == 1


async def test_tls_is_verified(loom, tmp_path):
    certificate = write_certificate(tmp_path)
    secure = Site(certificate)
    secure.pages["/feed"] = rss("Launch")
    try:
        with pytest.raises(LoomError, match="certificate could not be verified"):
            await loom.connectors.add("news", feed(secure))
        assert await loom.connectors.add("news", feed(secure, ca_file=str(certificate))) == "Found 1 item."
    finally:
        secure.stop()


def test_secrets_travel_in_the_clear_only_on_this_machine():
    require_loopback("127.0.0.1")
    with pytest.raises(LoomError, match="without TLS"):
        require_loopback("mail.example.com")


async def test_refuses_other_hosts_other_content_and_too_much(loom, site, monkeypatch):
    monkeypatch.setattr(limits, "TEXT", 1000)
    elsewhere = site.url.replace("127.0.0.1", "localhost")
    site.pages = {"/away": (302, {"Location": f"{elsewhere}/feed"}, ""), "/page": "<p>Hi</p>", "/big": rss("x" * 1000)}
    for path, cause in (("/away", "redirects to"), ("/page", "not lead to an RSS"), ("/big", "larger than the limit")):
        with pytest.raises(LoomError, match=cause):
            await loom.connectors.add("news", feed(site, path))
    assert "/feed" not in [path for _, path, _ in site.log]


async def test_trust_starts_at_observe_and_each_change_is_audited(loom, tmp_path):
    for name in ("first", "second"):
        await loom.connectors.add(name, {"kind": "folder", "path": str(tmp_path)})
    assert loom.connectors.trust("second") is loom.connectors.trust("absent") is Level.OBSERVE

    await loom.connectors.set_trust("second", Level.DRAFT, channel="app")
    (entry,) = await loom.store.read(audit.recent, event="connector.trust")
    assert entry.detail == {"from": "observe", "to": "draft", "channel": "app"}
    assert loom.connectors.offering("note.write") == "second"
    assert loom.connectors.offering("note.write", "folder:first") == "first"

    Settings().update({"connectors.second.trust": "observe"})  # as another process would
    assert loom.connectors.trust("second") is Level.OBSERVE


async def test_the_documented_plugin_is_found_by_its_entry_point(loom, tmp_path, monkeypatch, sync, stored):
    example = (ROOT / "docs" / "writing-connectors.md").read_text().split("```python\n")[1].split("```")[0]
    (tmp_path / "loomtui_journal.py").write_text(example)
    (info := tmp_path / "journal-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: journal\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[loomtui.connectors]\njournal = loomtui_journal:Journal\nbroken = absent:X\n"
    )
    (tmp_path / "journal.txt").write_text("one\ntwo\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(kinds, "_installed", kinds._installed.__wrapped__)

    await loom.connectors.add("diary", {"kind": "journal", "path": str(tmp_path / "journal.txt")})
    assert [(await sync()).added, (await sync()).added] == [2, 0]
    assert (await stored())[0].source == "journal:diary"
    assert "could not be loaded" in kinds.about("broken")
