from loomtui.tui.widgets.pane import Pane


class CardsPane(Pane, can_focus=True):
    TITLE = "Cards"

    def enter(self) -> None:
        self.focus()
