"""Wherever a program gives a path, text will do."""

import pytest

from loomtui.domain.errors import BadInput
from loomtui.settings.paths import Paths
from tests.support.chat import decide


async def test_every_call_takes_text(loom, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note").write_text("The hall holds eighty.")
    (tmp_path / "a.md").write_text("The hall holds ninety.")
    assert (await loom.memory.intake.files(["a.md"])).added == 1
    assert (await loom.memory.intake.files("note")).files == 1
    with pytest.raises(BadInput):
        await loom.memory.intake.files([""])
    await loom.memory.intake.drop_missing(".")
    assert "ninety" in (await loom.chat.attachment("a.md")).text
    await decide(loom, "Launch in May")
    assert await loom.memory.browse.export_markdown("pages")
    assert await loom.copies.export("all.jsonl")
    assert (await loom.copies.backup("copy.db")).is_file()
    assert Paths.under("other") == Paths.under(tmp_path / "other")
