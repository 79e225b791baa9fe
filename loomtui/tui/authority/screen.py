"""Every level of authority, shown and changed in one place."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from loomtui.authority.rules import KindOutline
from loomtui.connectors.hub import LADDER
from loomtui.domain.actions import Effect, Level
from loomtui.domain.authority import ANY, Grant
from loomtui.loom import Loom
from loomtui.tui.widgets.dialogs import Ask, Choose, Confirm
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt, follow

_APP = "app"
_MEANINGS = {
    Level.OBSERVE: "never done",
    Level.DRAFT: "only drafted, never sent",
    Level.EXPLICIT: "on a card, singly and with a confirmation",
    Level.ASK: "on a card, after your approval",
    Level.AUTO: "done without asking",
}
_STYLES = {Level.AUTO: "$success", Level.ASK: "$warning", Level.EXPLICIT: "$accent"}
_CORE = "core"


class AuthorityScreen(Page):
    TITLE = "Authority"
    DEFAULT_CSS = "AuthorityScreen #about { height: 3; border-top: solid $pane-border; }"
    BINDINGS = [
        Binding("enter", "change", "Change", id="authority.change"),
        Binding("n", "exception", "Exception", tooltip="Set a level for one target", id="authority.exception"),
        Binding("x", "reset", "Reset", tooltip="Back to the default", id="authority.reset"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._authority = loom.authority
        self._grants: dict[str, Grant] = {}
        self._connectors: dict[str, str] = {}
        self._topics: dict[str, str] = {}
        self._list = RowList(self._draw, opens=False)
        self._about = Static(id="about")

    def compose_body(self) -> ComposeResult:
        yield from (self._list, self._about)

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    async def _reload(self, at: str | None = None) -> None:
        self._grants = {f"level {g.kind} {g.target}": g for g in await self._authority.levels()}
        self._topics = {f"topic {topic}": topic for topic in await self._authority.topics_to_confirm()}
        self._connectors = {f"connector {name}": name for name in self.loom.settings.config.connectors}
        self._list.set_rows([*self._grants, _CORE, *self._connectors, *self._topics], at=at)
        self.on_row_list_moved()

    def _draw(self, key: str, width: int) -> Content:
        if grant := self._grants.get(key):
            name = grant.kind if grant.target == ANY else f"└ {grant.target}"
            level, meaning, own = (
                grant.level,
                _meaning(self._authority.kinds[grant.kind], grant.level),
                not grant.default,
            )
        elif name := self._connectors.get(key, ""):
            level = self.loom.connectors.trust(name)
            name, meaning, own = f"connector {name}", LADDER[level], False
        elif key in self._topics:
            name, level, meaning, own = key, Level.ASK, "each new value comes as a card", True
        else:
            name, level, meaning, own = "goals, decisions, authority", Level.EXPLICIT, "only on your instruction", False
        label = line(name, "bold" * own, min(36, width * 2 // 5))
        return Content.assemble(label, line(level + "*" * own, _STYLES.get(level, ""), 10), (meaning, "dim"))

    def on_row_list_moved(self) -> None:
        key = self._list.current or ""
        if grant := self._grants.get(key):
            text = f"Lets loomtui {self._authority.kinds[grant.kind].words}. " + (
                "This is the default." if grant.default else "* Set by you."
            )
        elif key in self._connectors:
            text = "A connector's trust is a ceiling: no level above lets it do more than this."
        elif key in self._topics:
            text = "A value on this topic that is not your own word is shown to you when it arrives."
        else:
            text = "Models, strategies, mail and other agents can only propose these, with evidence. This is fixed."
        self._about.update(shown(text))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        key = self._list.current or ""
        grant = self._grants.get(key)
        able = {
            "change": bool(grant) or key in self._connectors,
            "exception": bool(grant),
            "reset": bool(grant and not grant.default) or key in self._topics,
        }
        return able.get(action, True)

    def action_change(self) -> None:
        key = self._list.current or ""
        attempt(self, self._set(self._grants[key]) if key in self._grants else self._trust(self._connectors[key]))

    def action_exception(self) -> None:
        attempt(self, self._exception(self._grants[self._list.current or ""]))

    def action_reset(self) -> None:
        key = self._list.current or ""
        if grant := self._grants.get(key):
            attempt(self, self._authority.set_level(grant.kind, None, grant.target, channel=_APP))
        else:
            attempt(self, self._authority.stop_confirming(self._topics[key], channel=_APP))

    async def _exception(self, grant: Grant) -> None:
        question = Ask(f"{grant.kind} for one target", "An address, an @domain, a host or a repository.")
        if target := await self.app.push_screen_wait(question):
            await self._set(Grant(grant.kind, target.lower(), grant.level))

    async def _set(self, grant: Grant) -> None:
        kind = self._authority.kinds[grant.kind]
        outbound = kind.effect is Effect.OUTBOUND
        what = f"{grant.kind} for {'every target' if grant.target == ANY else grant.target}"
        levels = {level.value: line(level, width=10) + line(_meaning(kind, level), "dim") for level in _MEANINGS}
        if not (level := await self.app.push_screen_wait(Choose(what, levels, current=grant.level))):
            return
        warning = Confirm("Go ahead unasked?", f"{what} will go out after the undo window, whoever proposes it.")
        sure = await self.app.push_screen_wait(warning) if level == Level.AUTO and outbound else True
        if sure:
            await self._authority.set_level(grant.kind, Level(level), grant.target, channel=_APP)
            await self._reload(f"level {grant.kind} {grant.target}")

    async def _trust(self, name: str) -> None:
        levels = {level.value: line(level, width=10) + line(meaning, "dim") for level, meaning in LADDER.items()}
        question = Choose(f"Trust in {name}", levels, current=self.loom.connectors.trust(name))
        if level := await self.app.push_screen_wait(question):
            await self.loom.connectors.set_trust(name, Level(level), _APP)


def _meaning(kind: KindOutline, level: Level) -> str:
    effect = kind.effect
    if effect is Effect.OUTBOUND:
        return _MEANINGS[Level.OBSERVE if level is Level.DRAFT and not kind.drafts else level]
    if level is Level.DRAFT or (level is Level.OBSERVE and effect is Effect.READ):
        return _MEANINGS[Level.AUTO]
    return _MEANINGS[level]
