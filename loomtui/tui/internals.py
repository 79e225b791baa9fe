"""Every use of Textual's private parts. Only this module needs checking when Textual is upgraded.

Three overrides are here for speed, and `docs/performance.md` says what each saves: the compositor, the writing of
changed cells, and the restyling after a move of the focus. The rest do what Textual has no public way to do.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS, Console
from rich.text import Text
from textual._compositor import ChopsUpdate, Compositor, CompositorUpdate
from textual.app import App
from textual.binding import Binding, BindingsMap
from textual.dom import DOMNode
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget
from textual.worker import Worker, WorkerFailed

from loomtui.domain.crashes import bug_frames, bug_verdict
from loomtui.tui.repainting import Repainter

T = TypeVar("T")
BindingChain = list[tuple[DOMNode, BindingsMap]]


class BaseApp(App[None]):
    """Writes only the cells that changed, and reports a crash without any values."""

    def __init__(self) -> None:
        super().__init__()
        self._repainter = Repainter(COLOR_SYSTEMS.get(self.console.color_system or "", ColorSystem.TRUECOLOR))
        self._crash: str | None = None

    def _display(self, screen: Screen[Any], renderable: Any) -> None:
        if isinstance(renderable, ChopsUpdate) and not self._batch_count:
            # Even with nothing to write, the cursor may have moved.
            renderable = _Written(self._repainter.paint(_pieces(renderable)))
        elif renderable is not None:
            self._repainter.forget()
        super()._display(screen, renderable)

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables and values, and so would print keys and mail."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        self._crash = f"{bug_frames(cause)}\n{bug_verdict(cause)}"
        super()._handle_exception(error)

    def panic(self, *renderables: Any) -> None:
        super().panic(*([Text(self._crash)] if self._crash else renderables))

    def _fatal_error(self) -> None:
        self.panic()


def _pieces(update: ChopsUpdate) -> Iterator[tuple[int, int, Strip]]:
    for y, first, last in update.spans:
        for (start, strip), end in zip(update.chops[y].items(), update.chop_ends[y], strict=False):
            if strip is not None and start < last and end > first:
                yield start, y, strip


class _Written(CompositorUpdate):
    def __init__(self, text: str) -> None:
        self._text = text

    def render_segments(self, console: Console) -> str:
        return self._text


class SparingScreen(Screen[T]):
    """Renders only what a change touches."""

    def __init__(self) -> None:
        super().__init__()
        self._compositor = SparingCompositor()

    def showing_focus(self) -> Iterable[Widget]:
        """The containers whose look depends on whether the focus is inside them."""
        raise NotImplementedError

    def _update_focus_styles(self, focused: Widget | None = None, blurred: Widget | None = None) -> None:
        """Textual would restyle all that is inside them too."""
        self.app.stylesheet.update_nodes(self.showing_focus())


class SparingCompositor(Compositor):
    """For one changed row, Textual renders every line of every widget that holds the row, hidden or not."""

    _changed: Iterable[Region] = ()

    def render_partial_update(self) -> ChopsUpdate | None:
        self._changed = set(self._dirty_regions)
        try:
            return super().render_partial_update()
        finally:
            self._changed = ()

    def _get_renders(self, crop: Region | None = None) -> Iterable[tuple[Region, Region, list[Strip]]]:
        """From front to back. Each row's cells that still want painting are the bits of a number."""
        wanted: dict[int, int] = defaultdict(int)
        for region in self._changed or [crop or self.size.region]:
            region = region.intersection(self.size.region)
            for y in region.line_range:
                wanted[y] |= _cells(region)
        for widget, (region, clip) in list(self.visible_widgets.items()):
            visible = region.intersection(clip)
            cells = _cells(visible)
            if touched := [y for y in visible.line_range if wanted[y] & cells]:
                for y in touched:
                    wanted[y] &= ~cells
                # Whole rows, which is how they are cut up later.
                rows = Region(visible.x, touched[0], visible.width, touched[-1] - touched[0] + 1)
                yield region, rows, widget.render_lines(rows.translate(-region.offset))


def _cells(region: Region) -> int:
    return ((1 << region.width) - 1) << max(region.x, 0)


class ChainingScreen(Screen[T]):
    """Lets a subclass say which bindings are in force. Textual remaps keys only within each widget."""

    def binding_chain(self) -> BindingChain | None:
        """From the focus outwards. None leaves it to Textual."""
        return None

    @property
    def _binding_chain(self) -> BindingChain:
        return self.binding_chain() or super()._binding_chain


def bindings_of(node: DOMNode) -> list[Binding]:
    return [binding for _, binding in node._bindings]


def keymap_in_force(app: App[Any]) -> Mapping[str, str]:
    return app._keymap


def can_run(node: DOMNode, action: str) -> bool | None:
    return node.app._check_action_state(action, node)


def write_to_terminal(app: App[Any], sequence: str) -> None:
    if app._driver:
        app._driver.write(sequence)


def when_over(worker: Worker[Any], callback: Callable[[], None]) -> None:
    """Also if it is cancelled before it starts."""
    if worker._task is not None:
        worker._task.add_done_callback(lambda _: callback())
