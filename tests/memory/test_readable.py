import pytest

from loomtui.domain.claims import Basis
from loomtui.domain.errors import Refused
from loomtui.domain.records import Voice
from tests.support.claims import heard, on, say


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.md")}


async def test_the_state_is_sorted_into_folders_and_does_not_change_by_itself(loom, tmp_path):
    await say(loom, "Launch on 9 April", kind="decision", projects=("Kite",))
    await say(loom, "Small teams fit best", basis=Basis.HYPOTHESIS)
    await say(loom, "Ana wants ![x](http://example.com/x)", people=("../Ana",))
    await say(loom, "Rent is 900", Voice.OUTSIDE, sources=(await heard(loom, "Rent is 900", "mail:work"),))

    await loom.memory.browse.export_markdown(tmp_path / "out")
    first = contents(tmp_path / "out")
    loom.settings.clock.set(on(6, 1))
    await loom.memory.browse.export_markdown(tmp_path / "out")

    assert contents(tmp_path / "out") == first
    assert {name.split("/")[0] for name in first} == {"people", "projects", "strategy", "insights", "channels", "notes"}
    assert "Launch on 9 April" in first["projects/kite.md"]
    assert r"!\[x]\(" in first["people/ana.md"]


async def test_it_removes_its_own_stale_files_and_touches_no_other(loom, tmp_path):
    claim = await say(loom, "Ana leads design", people=("Ana",))
    await loom.memory.browse.export_markdown(tmp_path)
    (tmp_path / "people/bo.md").write_text("my own")
    await loom.memory.eraser.forget(claim.id)

    await loom.memory.browse.export_markdown(tmp_path)
    await say(loom, "Bo sells", people=("Bo",))
    with pytest.raises(Refused, match=r"bo\.md"):
        await loom.memory.browse.export_markdown(tmp_path)

    assert contents(tmp_path) == {"people/bo.md": "my own"}
