from pathlib import Path

from loomtui.domain.claims import Statement
from loomtui.domain.records import Voice
from loomtui.settings.folders import project_of_folder
from tests.support.chat import note


async def say(loom, text, project=None, **more):
    fields = {"kind": "decision", "about": "tests/runner"} | more
    return await loom.memory.claims.remember(Statement(text=text, voice=Voice.USER, project=project, **fields))


async def holding(loom, **filters):
    return [claim.text for claim in await loom.memory.claims.state(**filters)]


async def test_one_topic_in_two_projects_is_two_topics(loom):
    first = await say(loom, "Use pytest", "Alpha")
    await say(loom, "Use vitest", "beta")
    await say(loom, "Use pytest", "gamma")
    assert await holding(loom) == ["Use pytest", "Use vitest", "Use pytest"]
    await loom.memory.claims.correct(first.id, "Use nose")
    assert await holding(loom, project="ALPHA") == ["Use nose"]
    await say(loom, "Use unittest", "alpha")
    assert await holding(loom) == ["Use vitest", "Use pytest", "Use unittest"]


async def test_a_context_puts_its_project_first_and_leaves_the_others_out(loom):
    await say(loom, "Tests run with pytest", "alpha")
    await say(loom, "Tests run with vitest", "beta")
    await say(loom, "Double the price", "beta", kind="goal", about=None)
    await say(loom, "Tests run before each release", about=None)
    text = (await loom.context.build("how do tests run", project="alpha")).text
    assert text.index("pytest") < text.index("each release") and "vitest" not in text and "price" not in text
    assert "in beta) Tests run with vitest" in (await loom.context.build("how do tests run")).text


async def test_a_folders_files_and_their_claims_follow_its_project(loom, tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "a.md").write_text("Decision (db/engine): SQLite is the database")
    await loom.memory.intake.files([folder], mine=True)
    await loom.memory.curation.from_structure()
    await loom.projects.assign(str(folder), "alpha")
    await say(loom, "Oracle is the database", "beta", about="db/engine")
    await note(loom, "A general remark on the database.")
    assert await holding(loom, project="alpha") == ["SQLite is the database"]

    (folder / "b.md").write_text("Decision (db/engine): Postgres is the database")
    await loom.memory.intake.files([folder], mine=True)
    await loom.memory.curation.from_structure()
    assert await holding(loom) == ["Oracle is the database", "Postgres is the database"]
    found = " ".join(hit.text for hit in await loom.memory.recall.search("database", project="alpha"))
    assert "Postgres" in found and "Oracle" not in found and "general" not in found
    assert [(one.name, one.claims, one.sources) for one in await loom.projects.all()] == [
        ("alpha", 1, 2),
        ("beta", 1, 0),
    ]


async def test_a_conversation_reads_and_writes_in_its_project(loom, model):
    await say(loom, "Tests run with vitest", "beta")
    model.call("memory_remember", text="The linter is ruff", about="lint/tool")
    await loom.chat.send((await loom.chat.new(project="alpha")).id, "Our tests are slow, and zebras are striped.")
    assert "vitest" not in model.prompt(0)
    assert await holding(loom, project="alpha") == ["The linter is ruff"]
    assert await loom.memory.recall.search("zebras", project="alpha")
    assert not await loom.memory.recall.search("zebras", focus="beta")


async def test_commands_take_a_project(cli):
    await cli("remember", "Use pytest", "--about", "tests/runner", "--project", "alpha")
    await cli("remember", "Use vitest", "--about", "tests/runner", "--project", "beta")
    (claim,) = (await cli("state", "--project", "alpha", "--json")).json
    assert (claim["text"], claim["project"]) == ("Use pytest", "alpha")
    assert [
        hit["text"] for hit in (await cli("search", "use", "pytest", "vitest", "--project", "beta", "--json")).json
    ] == ["Use vitest"]


def test_a_working_folder_stands_for_a_project(tmp_path, settings):
    for folder in ("Alpha/.git", "Alpha/src/deep", "loose", "fix"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "fix/.git").write_text(f"gitdir: {tmp_path}/Alpha/.git/worktrees/fix\n")
    names = ("Alpha/src/deep", "loose", "fix", Path.home(), "/")
    found = [project_of_folder(tmp_path / name, settings.config) for name in names]
    assert found == ["alpha", "loose", "alpha", None, None]
    settings.update({"projects.shop.folders": [str(tmp_path / "Alpha/src")]})
    assert project_of_folder(tmp_path / "Alpha/src/deep", settings.config) == "shop"
