"""The frame that chat, cards and memory share."""

from textual.containers import Vertical

from loomtui.loom import Loom
from loomtui.tui.widgets.messages import CountChanged


class Pane(Vertical):
    """Tab moves between panes, so a pane moves the focus inside itself with keys of its own."""

    DEFAULT_CSS = """
    Pane {
        border: round $pane-border;
        border-title-color: $foreground;
        border-subtitle-color: $foreground;
        padding: 0 1;
        &:focus-within { border: round $primary; border-title-color: $primary; border-title-style: bold reverse; }
    }
    """
    TITLE = ""

    def __init__(self, loom: Loom) -> None:
        super().__init__(id=self.TITLE.lower())
        self.loom = loom
        self.count = 0
        self.border_title = self.TITLE

    @property
    def label(self) -> str:
        return f"{self.TITLE} {self.count}" if self.count else self.TITLE

    def set_count(self, count: int) -> None:
        if count != self.count:
            self.count = count
            self.post_message(CountChanged(count))

    def enter(self) -> None:
        """Take the focus. By default the first thing in the pane that can hold it does."""
        for widget in self.query("*"):
            if widget.focusable and all(node.display for node in widget.ancestors_with_self):
                self.screen.set_focus(widget)
                return

    def show_zoomed(self, zoomed: bool) -> None:
        """The user has given the panes the whole screen, or taken that back."""

    def show_settings(self) -> None:
        """Redraw what depends on the settings, which may have changed."""

    def show_item(self, id: str) -> None:
        """Open the thing with this id. Called just after `enter`."""

    def edit_item(self, id: str) -> None:
        """Open it for editing, in a pane that can."""
        self.show_item(id)
