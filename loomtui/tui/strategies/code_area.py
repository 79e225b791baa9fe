"""A text area that indents Python."""

from textual import events
from textual.binding import Binding

from loomtui.tui.chat.text_area import OrderedTextArea

_ENDS_A_BLOCK = ("return", "pass", "raise", "break", "continue")


class CodeArea(OrderedTextArea):
    """Enter keeps the indent, and goes in after a colon or an open bracket. Tab and Shift+Tab shift selected lines."""

    BINDINGS = [
        Binding("enter", "new_line", "New line", show=False, id="editor.new_line"),
        Binding("tab", "shift(1)", "Indent", show=False, id="editor.indent"),
        Binding("shift+tab", "shift(-1)", "Unindent", show=False, id="editor.unindent"),
    ]

    async def on_key(self, event: events.Key) -> None:
        if event.key == "backspace" and self._in_indent():
            row, column = self.cursor_location
            self.delete((row, (column - 1) // self.indent_width * self.indent_width), (row, column))
            event.prevent_default().stop()

    def _in_indent(self) -> bool:
        row, column = self.cursor_location
        return self.selection.is_empty and self.document.get_line(row)[:column].isspace()

    def action_new_line(self) -> None:
        start, end = sorted(self.selection)
        before = self.document.get_line(start[0])[: start[1]]
        depth, code = len(before) - len(before.lstrip(" ")), before.strip()
        if code.endswith((":", "(", "[", "{")) and not code.startswith("#"):
            depth += self.indent_width
        elif code.partition(" ")[0] in _ENDS_A_BLOCK:
            depth = max(0, depth - self.indent_width)
        first = start if code else (start[0], 0)  # A line that is left empty keeps no spaces.
        self.replace("\n" + " " * depth, first, end, maintain_selection_offset=False)

    def action_shift(self, steps: int) -> None:
        start, end = sorted(self.selection)
        if steps > 0 and start == end:
            self.insert(" " * (self.indent_width - start[1] % self.indent_width))
            return
        last = end[0] - (end[1] == 0 and end[0] > start[0])
        for row in range(start[0], last + 1):
            line = self.document.get_line(row)
            if steps > 0 and line:
                self.insert(" " * self.indent_width, (row, 0))
            elif steps < 0:
                self.delete((row, 0), (row, min(self.indent_width, len(line) - len(line.lstrip(" ")))))
