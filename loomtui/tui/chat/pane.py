from loomtui.tui.widgets.pane import Pane


class ChatPane(Pane, can_focus=True):
    TITLE = "Chat"

    def enter(self) -> None:
        self.focus()
