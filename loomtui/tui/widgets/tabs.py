"""The one look of a row of tabs inside a pane or a page."""

from collections.abc import Mapping

from textual.content import Content
from textual.style import Style


def tab_strip(labels: Mapping[str, str], current: str, action: str | None = None) -> Content:
    """Brackets mark the current tab where there is no colour. A click on another runs `action(name)`."""

    def tab(name: str, label: str) -> Content:
        if name == current:
            return Content.styled(f"[{label}]", "bold $primary")
        dimmed = Content.styled(label, "dim")
        return dimmed.stylize(Style.from_meta({"@click": f"{action}({name!r})"})) if action else dimmed

    return Content.styled(" · ", "dim").join(tab(name, label) for name, label in labels.items())
