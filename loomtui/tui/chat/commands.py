"""Slash commands. A function with `@command` is one, with its line in the completions and in /help."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from loomtui.domain.claims import Basis, Kind, Statement
from loomtui.domain.conversations import Conversation
from loomtui.domain.errors import BadInput
from loomtui.domain.markdown import literal
from loomtui.domain.records import Voice
from loomtui.domain.text import count, one_line
from loomtui.domain.times import moment
from loomtui.loom import Loom
from loomtui.models.values import AGENT_PREFIX
from loomtui.settings.paths import write_private
from loomtui.tui.chat.lines import NOTHING_TO_RESUME, Completion, glance
from loomtui.tui.chat.surface import ChatSurface
from loomtui.tui.widgets.dialogs import Ask, Choose
from loomtui.tui.widgets.messages import FilesRequested, MailRequested

_MARKED = re.compile(r"(?P<marker>[\w -]{1,40}?) ?(?:\((?P<about>[^()]{1,200})\))?:(?P<text>.*)", re.DOTALL)

_OTHER_MODEL = "\t"  # the picker's last choice, which no name can be

Run = Callable[[ChatSurface, str], Awaitable[None]]
Values = Callable[[Loom, str], Iterable[str]]


@dataclass(frozen=True, slots=True)
class Command:
    argument: str
    help: str
    run: Run
    values: Values | None


COMMANDS: dict[str, Command] = {}


def command(name: str, argument: str = "", values: Values | None = None) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        COMMANDS[name] = Command(argument, run.__doc__ or "", run, values)
        return run

    return register


def is_command(text: str) -> bool:
    """A path such as /etc/hosts opens an ordinary message."""
    return text.startswith("/") and text[1:40].partition(" ")[0].strip().isalpha()


async def is_strategys(pane: ChatSurface, text: str) -> bool:
    """Whether it is a command of the conversation's strategy, sent like a message. The app's own come first."""
    name = text[1:].split(maxsplit=1)[0]
    return name not in COMMANDS and name in await pane.loom.chat.commands(pane.conversation.id)


def _strategy_commands(loom: Loom, conversation: Conversation) -> dict[str, tuple[str, str]]:
    """The argument and the help of each, from the version that loaded last. This must not wait for a worker."""
    found = {}
    for version in loom.strategies.versions(loom.chat.strategy_of(conversation).partition("@")[0])[:1]:
        for name, method in version.description.commands.items():
            argument = "".join(f"[{parameter.upper()}]" for parameter in method.schema.get("properties", ()))
            found[name] = argument, one_line(method.help, 80)
    return found


def _every_command(loom: Loom, conversation: Conversation | None) -> dict[str, tuple[str, str]]:
    own = {name: (known.argument, known.help) for name, known in COMMANDS.items()}
    return own | (_strategy_commands(loom, conversation) if conversation else {}) | own


def completions(loom: Loom, text: str, conversation: Conversation | None = None) -> list[Completion]:
    if not text.startswith("/") or "\n" in text or len(text) > 500:
        return []
    name, space, typed = text[1:].partition(" ")
    if not space:
        return [
            Completion(f"/{key}{' ' * bool(argument)}", f"/{key} {argument}", help)
            for key, (argument, help) in _every_command(loom, conversation).items()
            if key.startswith(name)
        ]
    values = COMMANDS[name].values if name in COMMANDS else None
    found_values = values(loom, typed) if values else ()
    return [
        Completion(f"/{name} {value}", value) for value in found_values if value.startswith(typed) and value != typed
    ]


async def run(pane: ChatSurface, text: str) -> None:
    name, argument = [*text[1:].split(maxsplit=1), ""][:2]
    if name not in COMMANDS:
        close = "".join(f" Did you mean /{one}?" for one in get_close_matches(name, COMMANDS, 1))
        raise BadInput(f"There is no command /{name}.{close} /help lists them.")
    if COMMANDS[name].argument.isupper() and "[" not in COMMANDS[name].argument and not argument.strip():
        raise BadInput(f"Write it as /{name} {COMMANDS[name].argument}.")
    await COMMANDS[name].run(pane, argument.strip())


def _paths(loom: Loom, typed: str) -> list[str]:
    folder, slash, start = typed.rpartition("/")
    try:
        with os.scandir(Path(folder + slash or ".").expanduser()) as entries:
            found = [one for one in islice(entries, 5000) if one.name.startswith(start)]
            names = [one.name + "/" * one.is_dir() for one in found if start or not one.name.startswith(".")]
    except (OSError, ValueError, RuntimeError):
        return []
    return sorted(folder + slash + name for name in names)


def _path(typed: str) -> Path:
    return Path(os.path.expanduser(typed.strip("'\"")))  # noqa: PTH111 (pathlib raises for an unknown user)


def _models(loom: Loom, typed: str) -> list[str]:
    config = loom.settings.config
    agents = (AGENT_PREFIX + agent.name for agent in loom.delegations.agents() if agent.installed)
    configured = (model.name for model in (config.model, config.curation.model) if model)
    return [*config.models, *configured, *agents, "none", "default"]


def _markers(loom: Loom) -> tuple[str, ...]:
    return (Basis.HYPOTHESIS.value, *loom.memory.claims.kinds)


@command("remember", "TEXT", lambda loom, typed: [f"{marker}: " for marker in _markers(loom)])
async def _remember(pane: ChatSurface, text: str) -> None:
    """State a claim, as in: decision (launch/date): 9 April"""
    statement = Statement(text=text, voice=Voice.USER)
    if (marked := _MARKED.fullmatch(text)) and (marker := marked["marker"].lower()) in _markers(pane.loom):
        kind, basis = (Kind.NOTE, Basis.HYPOTHESIS) if marker == Basis.HYPOTHESIS else (marker, None)
        statement = Statement(text=marked["text"], voice=Voice.USER, kind=kind, basis=basis, about=marked["about"])
    project = (await pane.loom.chat.get(pane.conversation.id)).project
    claim = await pane.loom.memory.claims.remember(replace(statement, project=project))
    history = await pane.loom.memory.claims.on_topic(claim.id)
    replaced = "".join(
        f"It supersedes “{literal(old.text, 120)}” [{old.id}]. " for old in history if old.superseded_by == claim.id
    )
    what = claim.basis if claim.basis is Basis.HYPOTHESIS else claim.kind
    await pane.note(f"Remembered ({what}): [{claim.id}] {literal(claim.text, 200)}\n\n{replaced}")


@command("today")
async def _today(pane: ChatSurface, _: str) -> None:
    """Your day: events, what you owe, and what changed"""
    pane.show_today(True)


@command("task", "TEXT")
async def _task(pane: ChatSurface, text: str) -> None:
    """Add a task, as in: Send references by Wednesday"""
    task = await pane.loom.frontier.add_task(text)
    due = f", due {task.due:%a} {moment(task.due, pane.loom.settings.clock.now())}" if task.due else ""
    pane.notify(f"Added “{one_line(task.text, 60)}”{due}.")


@command("connect")
async def _connect(pane: ChatSurface, _: str) -> None:
    """Connect your mail, your calendar or another source"""
    await pane.screen.run_action("place('connectors')")


@command("calendar")
async def _calendar(pane: ChatSurface, _: str) -> None:
    """Your agenda, and your free times"""
    await pane.screen.run_action("place('calendar')")


@command("people")
async def _people(pane: ChatSurface, _: str) -> None:
    """Who you deal with, and what you owe each other"""
    await pane.screen.run_action("place('people')")


@command("mail")
async def _mail(pane: ChatSurface, _: str) -> None:
    """Write a mail"""
    pane.post_message(MailRequested())


@command("add", "PATH", _paths)
async def _add(pane: ChatSurface, typed: str) -> None:
    """Read files or folders; --mine marks your own notes"""
    pane.post_message(FilesRequested(typed))


@command("attach", "[PATH]", _paths)
async def _attach(pane: ChatSurface, typed: str) -> None:
    """Send a file or image along; alone, it drops them"""
    pane.attach([*pane.attachments, await pane.loom.chat.attachment(_path(typed))] if typed else [])


@command("resume", "[all]")
async def _resume(pane: ChatSurface, extent: str) -> None:
    """Your goal, what changed, what is next and what waits"""
    resume = await pane.loom.resume.build()
    await pane.note((resume.text if extent == "all" else glance(resume, pane.size)) or NOTHING_TO_RESUME)


@command("new")
async def _new(pane: ChatSurface, _: str) -> None:
    """Start a conversation"""
    await pane.switch_to((await pane.loom.chat.new(project=await pane.loom.projects.focus())).id)


@command("chats", "[WORDS]")
async def _chats(pane: ChatSurface, words: str) -> None:
    """Find and open a conversation"""
    from loomtui.tui.chat.conversations import ConversationList

    if chosen := await pane.app.push_screen_wait(ConversationList(pane.loom, words)):
        await pane.switch_to(chosen)


@command("strategy", "[NAME]", lambda loom, typed: loom.strategies.files.names())
async def _strategy(pane: ChatSurface, name: str | None) -> None:
    """Change this conversation's strategy"""
    chat = pane.loom.chat
    if not name:
        found = await pane.loom.strategies.all()
        choices = {one.name: f"{one.name}: {one.live.description.summary if one.live else 'broken'}" for one in found}
        name = await pane.app.push_screen_wait(Choose("Strategy", choices, current=chat.strategy_of(pane.conversation)))
    if name:
        await chat.set_strategy(pane.conversation.id, name)


@command("project", "[NAME]")
async def _project(pane: ChatSurface, name: str | None) -> None:
    """Focus on one project; all shows every one again"""
    loom = pane.loom
    if not name:
        found = await loom.projects.all()
        choices = {"all": "All projects"} | {one.name: f"{one.name}: {count(one.claims, 'claim')}" for one in found}
        note = "Type /project NAME to start another."
        name = await pane.app.push_screen_wait(Choose("Focus on", choices, note, await loom.projects.focus() or "all"))
    if not name:
        return
    await loom.projects.set_focus(None if name.lower() == "all" else name)
    project, conversation = await loom.projects.focus(), await loom.chat.get(pane.conversation.id)
    # What was said so far stays in the project that it was said in.
    if conversation.length and conversation.project != project:
        await pane.switch_to((await loom.chat.new(project=project)).id)
    else:
        await loom.chat.set_project(conversation.id, project)


@command("options")
async def _options(pane: ChatSurface, _: str) -> None:
    """Set the strategy's options for this conversation"""
    from loomtui.tui.chat.options import OptionsForm

    conversation = await pane.loom.chat.get(pane.conversation.id)
    version = (await pane.loom.strategies.get(pane.loom.chat.strategy_of(conversation))).usable()
    if not version.description.options:
        raise BadInput(f"The strategy {version.name} has no options.")
    if values := await pane.app.push_screen_wait(OptionsForm(version, conversation.options.get(version.name, {}))):
        await pane.loom.chat.set_options(conversation.id, values)


@command("model", "[NAME]", _models)
async def _model(pane: ChatSurface, name: str | None) -> None:
    """Change this conversation's model"""
    note = "A litellm name such as ollama/qwen3, none for recall only, or default."
    config = pane.loom.settings.config
    if not name and config.models:
        choices = {"default": f"default: {config.model.name if config.model else 'no model'}"}
        choices |= {table: f"{table}: {model.name}" for table, model in config.models.items()}
        choices |= {"none": "none: recall only", _OTHER_MODEL: "Another…"}
        name = await pane.app.push_screen_wait(Choose("Model", choices, current=pane.conversation.model or "default"))
        if name is None:
            return
        name = name.removeprefix(_OTHER_MODEL)
    if name := name or await pane.app.push_screen_wait(Ask("Model", note, value=pane.conversation.model or "")):
        await pane.loom.chat.set_model(pane.conversation.id, None if name == "default" else name)


@command("preview", "[TEXT]")
async def _preview(pane: ChatSurface, text: str) -> None:
    """Show the next prompt without calling a model"""
    from loomtui.tui.chat.inspector import Inspector

    trace = await pane.loom.chat.preview(pane.conversation.id, text, pane.attachments)
    await pane.app.push_screen(Inspector(pane.loom, trace, "Preview: nothing was sent"))


@command("title", "TEXT")
async def _title(pane: ChatSurface, text: str) -> None:
    """Name this conversation"""
    await pane.loom.chat.rename(pane.conversation.id, text)


@command("export", "[PATH]", _paths)
async def _export(pane: ChatSurface, typed: str) -> None:
    """Save this conversation as Markdown"""
    path = _path(typed or ".").absolute()
    path = path / f"loomtui-{pane.conversation.id}.md" if path.is_dir() else path
    if path.exists():
        raise BadInput(f"{path} exists already. Give another name.")
    await asyncio.to_thread(write_private, path, await pane.loom.chat.export(pane.conversation.id))
    pane.notify(f"Saved {path}. It is not encrypted.")


@command("help")
async def _help(pane: ChatSurface, _: str) -> None:
    """List these commands"""
    await pane.loom.chat.commands(pane.conversation.id)  # loads the strategy, if it was saved since its last turn
    known = _every_command(pane.loom, pane.conversation)
    rows = [f"| `{f'/{name} {usage}'.strip()}` | {literal(help, 100)} |" for name, (usage, help) in known.items()]
    await pane.note("\n".join(["| Command | Does |", "|-|-|", *rows]))
