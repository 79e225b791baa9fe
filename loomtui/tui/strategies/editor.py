"""Edits one strategy. A save is live at the next turn, and a broken one is shown at its line."""

from rich.style import Style
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static
from textual.widgets.text_area import TextAreaTheme

from loomtui.domain.text import count, inert
from loomtui.loom import Loom
from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.files import read_source
from loomtui.sandbox.strategies import Listing
from loomtui.tui.chat.inspector import Inspector
from loomtui.tui.strategies.code_area import CodeArea
from loomtui.tui.widgets.dialogs import Confirm
from loomtui.tui.widgets.editor import edit_file
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.text import shown
from loomtui.tui.widgets.work import FOLLOWING, attempt

_SYNTAX = {
    "magenta": (
        "keyword",
        "keyword.function",
        "keyword.return",
        "keyword.operator",
        "conditional",
        "repeat",
        "include",
    ),
    "green": ("string", "string.documentation"),
    "blue": ("function", "method", "class", "type", "type.class", "type.builtin"),
    "cyan": ("number", "float", "boolean", "constant.builtin"),
    "dim": ("comment",),
}
# Fixed colours, once rounded to the terminal's sixteen, leave grey on grey.
_TERMINAL = TextAreaTheme(
    "terminal", syntax_styles={name: Style.parse(style) for style, names in _SYNTAX.items() for name in names}
)


class EditorScreen(Page):
    DEFAULT_CSS = """
    EditorScreen > #body { padding: 0; }
    EditorScreen TextArea, EditorScreen TextArea:focus { border: none; padding: 0; height: 1fr; }
    EditorScreen #verdict { padding: 0 1; max-height: 4; }
    """
    BINDINGS = [
        Binding("ctrl+s", "save", "Save", id="editor.save"),
        Binding("ctrl+t", "try", "Save and preview", id="editor.preview"),
        Binding("ctrl+r", "check", "Check", tooltip="Save, then call each hook and run its tests", id="editor.check"),
        Binding("ctrl+o", "outside", "$EDITOR", tooltip="Save, and go on in $EDITOR", id="editor.outside"),
        Binding("escape", "close", "Back", priority=True, id="page.close"),
    ]

    def __init__(self, loom: Loom, name: str) -> None:
        super().__init__(loom)
        self._strategy, self.title = name, f"{name}.py"
        self._strategies = loom.strategies
        self._saved = self._on_disk()
        self.code = CodeArea.code_editor(self._saved, language="python", soft_wrap=True)
        self.code.cursor_blink = False
        self._verdict = Static(id="verdict")

    def compose_body(self) -> ComposeResult:
        yield from (self.code, self._verdict)

    def on_mount(self) -> None:
        theme = self.app.current_theme
        self.code.register_theme(_TERMINAL)
        self.code.theme = _TERMINAL.name if theme.ansi else "vscode_dark" if theme.dark else "github_light"
        self.code.highlight_cursor_line = not theme.ansi
        attempt(self, self._watch(), only=FOLLOWING)

    def _on_disk(self) -> str:
        return inert(read_source(self._strategies.files.find(self._strategy)))

    async def _watch(self) -> None:
        self._show(await self._strategies.get(self._strategy))
        async for names in self._strategies.files.changes():
            if self._strategy in names:
                await self._take_over()

    async def _take_over(self) -> None:
        """Follow a save made elsewhere, unless that would lose what was typed here."""
        if (source := self._on_disk()) == self._saved:
            return
        if self.code.text != self._saved:
            self._verdict.update(shown("! The file was changed elsewhere. Saving here replaces that.", "$warning"))
            return
        self.code.text = self._saved = source
        self._show(await self._strategies.get(self._strategy))

    def _show(self, listing: Listing) -> None:
        if listing.error:
            self._blame(listing.error, f" Version {listing.live.id} stays live." if listing.live else "")
        elif mistakes := listing.usable().mistakes:
            self._blame(mistakes[0])
        elif listing.bundled:
            self._verdict.update(shown("Bundled. Saving makes your own copy, which then takes its place.", "dim"))
        else:
            self._verdict.update(shown(f"✓ Version {listing.usable().id} is live.", "$success"))

    def _blame(self, error: StrategyError, more: str = "") -> None:
        problem = error.problem if error.problem.endswith((".", "?")) else f"{error.problem}."
        self._verdict.update(shown(f"✗ Line {error.line or 1}: {problem}{more}", "$error"))
        row = min(error.line or 1, self.code.document.line_count) - 1
        if row != self.code.cursor_location[0] or not self.code.cursor_location[1]:
            self.code.move_cursor((row, len(self.code.document.get_line(row))), center=True)

    async def _save(self) -> Listing:
        before, self._saved = self._saved, self.code.text
        try:
            listing = await self._strategies.save(self._strategy, self._saved)
        except BaseException:
            self._saved = before
            raise
        self._show(listing)
        return listing

    def action_save(self) -> None:
        attempt(self, self._save())

    def action_try(self) -> None:
        attempt(self, self._try())

    async def _try(self) -> None:
        if self.code.text != self._saved and (await self._save()).error:
            return
        chat = self.loom.chat
        open_one = await chat.current()
        last = await chat.messages(open_one.id, max(0, open_one.length - 2))
        question = open_one.draft or (last[0].text if last else "What should I do next?")
        try:
            trace = await chat.preview(open_one.id, question, strategy=self._strategy)
        except StrategyError as error:
            self._blame(error)
        else:
            await self.app.push_screen(Inspector(self.loom, trace, "Preview: nothing was sent"))

    def action_check(self) -> None:
        attempt(self, self._check(), only="check")

    async def _check(self) -> None:
        from loomtui.trials.cases import read_cases
        from loomtui.trials.check import problems_of
        from loomtui.trials.testing import run_case

        listing = await (self._save() if self.code.text != self._saved else self._strategies.get(self._strategy))
        if listing.error:
            return
        self._verdict.update(shown("Checking…", "dim"))
        problems, path = (
            await problems_of(self.loom.settings, listing.usable()),
            self._strategies.files.tests(self._strategy),
        )
        cases = read_cases(path) if path.is_file() and not problems else []
        for case in cases:
            result = await run_case(self.loom.settings, self._strategy, case)
            problems += [f"{case.name}: {failure}" for failure in result.failures]
        if problems:
            lines = [f"✗ {problem.replace(f'{listing.path}, l', 'L')}" for problem in problems[:3]]
            self._verdict.update(shown("\n".join(lines), "$error"))
        else:
            self._verdict.update(shown(f"✓ Its hooks ran, and {count(len(cases), 'test')} passed.", "$success"))

    def action_outside(self) -> None:
        async def edit() -> None:
            edit_file(self.app, (await self._save()).path)
            await self._take_over()

        attempt(self, edit())

    def action_close(self) -> None:
        async def close() -> None:
            question = Confirm("Leave without saving?", "What you changed since the last save will be lost.")
            leave = True if self.code.text == self._saved else await self.app.push_screen_wait(question)
            if leave:
                self.dismiss()

        attempt(self, close())
