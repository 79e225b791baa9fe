"""Markup, escape sequences, direction overrides and megabyte lines stay text, on every screen and in every command."""

import json

import click
import pytest

from loomtui.cli.main import root
from loomtui.loom import Loom
from loomtui.tui.places import PLACES
from loomtui.tui.widgets.work import FOLLOWING
from tests.faults.hostile import CONTROLS, EVIL, FILE_NAME, OBEYED, poison
from tests.support.pilot import running

# They print only their own words, or speak a protocol.
WITHOUT_OUTSIDE_TEXT = {"completion", "demo", "key", "mcp", "serve", "setup"}


def every_command(group=root, *names):
    for name in group.list_commands(context := click.Context(group)):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from every_command(command, *names, name)
        else:
            yield (*names, name), command


@pytest.fixture
async def made(settings, gateway, model, tmp_path):
    async with Loom.open(settings, gateway=gateway) as loom:
        return await poison(loom, model, tmp_path)


def test_on_stdout_and_stderr(made, run, tmp_path):
    card, eve, file = made.cards[0], f"Eve {EVIL}", made.files / f"{FILE_NAME}.md"
    given = {
        "ask": [["invoice", "--conversation", made.chat], ["invoice", "--preview", "--attach", file]],
        "brief": [["morning"], ["morning", "--last"]],
        "cards show": [[id] for id in made.cards],
        "cards drafts": [[card]],
        "cards edit": [[made.cards[1], "--text", EVIL]],
        "context": [["invoice", "--explain"]],
        "goals mark": [[made.task, "blocked", "--reason", EVIL]],
        "goals set": [[made.goal, "--stop", EVIL]],
        "goals why": [[made.task]],
        "ingest": [[made.files], [f"--{CONTROLS}"]],  # as `loomtui ingest *` may pass it
        "people alias": [[eve, f"Eva {EVIL}"]],
        "people merge": [[eve, EVIL]],
        "people show": [[eve]],
        "search": [["invoice"], ["invoice", "--json"]],
        "show": [["r1"], ["r2"], [made.claim], ["r1", FILE_NAME]],
        "state": [["--all"], ["--json"]],
        "strategy compare": [["mine", "window", "--conversation", made.chat]],
        "strategy versions": [["mine"]],
        "agent run": [[made.task, "--agent", EVIL]],
        "authority set": [["mail.send", "ask", "--target", EVIL]],
        "connect add": [["mail", "other", f"maildir={EVIL}"]],
        "connect trust": [[EVIL, "ask"]],
        "export": [[tmp_path / CONTROLS], ["--markdown", tmp_path / f"{CONTROLS}.d"]],
        "backup": [[tmp_path / f"{CONTROLS}.db"]],
        "import": [[file, "--replace"]],
        "restore": [[file]],
        "forget": [[made.files, "--preview"]],
        **{f"cards {ruling}": [[card]] for ruling in ("approve", "undo")},
        **{f"cards {ruling}": [[made.cards[1]]] for ruling in ("later", "skip")},
    }
    said = ""
    for names, command in every_command():
        if names[0] in WITHOUT_OUTSIDE_TEXT:
            continue
        needed = [EVIL for one in command.params if one.required and isinstance(one, click.Argument)]
        for arguments in given.get(" ".join(names), [needed]):
            ended = run(*names, *arguments, status=None)
            printed = ended.out + ended.err
            assert not OBEYED.search(printed), (names, OBEYED.findall(printed), printed[:400])
            assert "Traceback" not in printed and "on a bug" not in printed, (names, printed[-900:])
            assert len(printed) < 200_000 or names[0] == "show" or "--json" in arguments, (names, len(printed))
            assert "--json" not in arguments or "\u202e" in json.dumps(ended.json, ensure_ascii=False)
            said += printed
    assert said.count("[/evil][@click=app.quit]x") > 50


# Keys to press in each pane and place. Esc closes what is open at each comma.
TOUR = {
    "chat": "escape t k k enter, ctrl+t ] ] ] ], ctrl+l ctrl+d, f2, f3, /add, paste",
    "cards": "j c, j e, l, r, m, ] j ] ] ]",
    "memory": "j j j enter h, e, d, x, w, b, ] enter, ] enter j, ] ] enter, plus name, f1, ctrl+p",
    "calendar": "v ] ], n",
    "goals": "j j enter, e, b",
    "people": "a, m, enter",
    "sources": "j x",
    "strategies": "k enter ctrl+t, g enter, k c 1",
    "connectors": "t, c x, a enter",
    "agents": "n",
    "authority": "enter, n",
    "audit": "j j f",
    "settings": "enter",
    "setup": "",
}
PASTED = {"name": "[", "/add": "/add [", "paste": EVIL}  # The first two are completed to a file's name.


async def look(app, key):
    """Presses `key`, waits for what that starts, and checks the screen. Returns whether outside text is in view."""

    def at_work(worker):
        return worker.group != FOLLOWING and not worker.is_finished and screen in worker.node.ancestors_with_self

    if key in PASTED:
        await app.type(PASTED[key])
        await app.pilot.pause(0.3)  # A suggestion that is rightly withheld gives nothing to wait for.
    await (app.press(key) if key and key not in PASTED else app.pilot.pause())
    screen = None
    while screen is not (screen := app.app.screen) or any(map(at_work, app.app.workers)):
        await app.pilot.pause(0.01)
    strips = screen._compositor.render_strips()
    text = "\n".join(strip.text for strip in strips)
    assert not OBEYED.search(text), (key, text)
    for style in {segment.style for strip in strips for segment in strip if segment.style}:
        assert not style.link and "quit" not in str(style.meta.get("@click")), (key, text)
    return "[/evil]" in text or "[@click" in text


async def test_on_every_screen(made, loom, monkeypatch):
    monkeypatch.chdir(made.files)
    await loom.resume.greeting()  # so that the conversation is in view, and not the greeting
    reached = set()
    async with running(loom, (130, 30)) as app:
        await app.sees("[state]", "8,192 tokens")
        main = app.app.main
        for place in ("chat", "cards", "memory", *PLACES):
            for keys in TOUR[place].split(","):
                main.action_place(place) if place in PLACES else main.action_pane(place)
                for key in ["", *keys.split()] if place in PLACES else keys.split():
                    if await look(app, key):
                        reached.add(type(app.app.screen).__name__)
                while app.app.screen is not main:
                    await app.app.screen.dismiss()
                await app.press("escape")
    pages = {place.screen.partition(":")[2] for place in PLACES.values()} - {"SettingsScreen", "SetupScreen"}
    assert reached >= pages | {
        "Inspector",
        "EditorScreen",
        "ConversationList",
        "OptionsForm",
        "Ask",
        "Choose",
        "Confirm",
    }
