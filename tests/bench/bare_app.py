"""The baseline: the least that Textual can show. With `--input`, the least in which one can type."""

import sys

from textual.app import App
from textual.widgets import Static


class Bare(App):
    def compose(self):
        yield Static("A bare app")
        if "--input" in sys.argv:
            from textual.widgets import Input

            yield Input()


if __name__ == "__main__":
    Bare().run()
