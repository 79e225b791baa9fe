"""Where strategies are on disk: the user's folder shadows the bundled one."""

import os
import re
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from typing import TYPE_CHECKING

import loomtui
from loomtui.domain.errors import BadInput, LoomError, NotFound
from loomtui.sandbox.errors import StrategyError
from loomtui.settings.paths import make_private_folder, write_private

if TYPE_CHECKING:
    from loomtui.sandbox.worker.wire import Load

MAX_SOURCE = 512 * 1024
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[ \t]+import\b|import[ \t]+([\w \t,]+))", re.MULTILINE)
_CLASS = re.compile(r"^class \w+\([^)\n]*Strategy\)", re.MULTILINE)
_TEMPLATE = '''\
from loomtui.strategy import Context, Strategy, option


class {title}(Strategy):
    """Current state first, then the best passages, then recent turns."""

    passages: int = option(8, min=0, max=40, help="How many passages to recall")

    def build(self, ctx: Context) -> None:
        ctx.slot("rules", "Answer briefly. Cite ids in square brackets.", priority=100)
        ctx.slot("state", ctx.memory.state(ctx.input.text), priority=80, max_share=0.3)
        ctx.slot("evidence", ctx.memory.search(ctx.input.text, k=self.passages), priority=60)
        ctx.slot("history", ctx.history.recent(20), priority=40)
'''
_TESTS = """\
[[test]]
name = "what holds reaches the model"
claims = [{ text = "Launch on 9 April", kind = "decision" }]
ask = "When do we launch?"
replies = ["On 9 April [c1]."]
prompt_has = "Launch on 9 April"
"""


def bundled_folder() -> Path:
    package = Path(loomtui.__file__).parent
    checkout = package.parent / "strategies"
    in_checkout = (package.parent / "pyproject.toml").is_file() and checkout.is_dir()
    return checkout if in_checkout else package / "bundled_strategies"


def read_source(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE + 1)
        if len(data) > MAX_SOURCE:
            raise StrategyError(str(path), None, f"the file is larger than {MAX_SOURCE // 1024} KB")
        return decode_source(data)
    except OSError as error:
        raise StrategyError(str(path), None, f"cannot read it: {error.strerror}") from None
    except (SyntaxError, UnicodeError, LookupError):
        raise StrategyError(str(path), 1, "this is not UTF-8 text") from None


def _imported_by(source: str) -> list[str]:
    """The modules that it may take from the strategies folder. A file there never shadows the standard library."""
    lists = [found[1] or found[2] for found in _IMPORT.finditer(source)]
    names = [part.split()[0] for written in lists for part in written.split(",") if part.strip()]
    return [name for name in names if name not in sys.stdlib_module_names and name not in ("loomtui", "msgspec")]


class Files:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bundled = bundled_folder()

    def names(self) -> list[str]:
        paths = [*self.bundled.glob("*.py"), *self.folder.glob("*.py")]
        return sorted({path.stem for path in paths if _NAME.fullmatch(path.stem) and path.is_file()} - self._shared())

    def _shared(self) -> set[str]:
        """The files that others import, and that hold no strategy themselves."""
        sources = {}
        for path in self.folder.glob("*.py"):
            with suppress(StrategyError):
                sources[path.stem] = read_source(path)
        imported = {name for source in sources.values() for name in _imported_by(source)}
        return {name for name in imported & sources.keys() if not _CLASS.search(sources[name])}

    def code(self, path: Path) -> "Load":
        from loomtui.sandbox.worker.wire import Load  # It brings the whole SDK, which listing cards does not need.

        return Load(str(path), *self.sources(path))

    def sources(self, path: Path) -> tuple[str, dict[str, str]]:
        """A strategy's source, with that of each file beside it that it imports, however indirectly."""
        source = read_source(path)
        modules: dict[str, str] = {}
        wanted = _imported_by(source)
        while wanted:
            name = wanted.pop()
            # A file that stands in for a bundled strategy can import that one, and extend it.
            places = [folder / f"{name}.py" for folder in (self.folder, self.bundled)]
            found = [place for place in places if place != path and os.path.isfile(place)]  # noqa: PTH113 (any name)
            if found and name not in modules:
                modules[name] = read_source(found[0])
                wanted += _imported_by(modules[name])
        return source, modules

    def tests(self, name: str) -> Path:
        """Where the tests of a strategy are, or would be."""
        return self.find(name).with_name(f"{name}.test.toml")

    def find(self, name: str) -> Path:
        for folder in (self.folder, self.bundled):
            if _NAME.fullmatch(name) and (path := folder / f"{name}.py").is_file():
                return path
        raise NotFound(f"There is no strategy {name!r}. There are: {', '.join(self.names())}.")

    def own(self, name: str) -> Path:
        """The user's file for `name`, whether or not it exists."""
        if not _NAME.fullmatch(name):
            raise BadInput(f"{name!r} cannot name a strategy. Use up to 64 letters, digits, - and _.")
        return self.folder / f"{name}.py"

    def create(self, name: str, like: str | None = None) -> Path:
        path = self.own(name)
        if path.exists():
            raise BadInput(f"{path} exists already. Open it with `loomtui strategy edit {name}`.")
        title = re.sub(r"[-_]", "", name.title())
        if not title[0].isalpha() or title in ("Context", "Strategy", "None", "True", "False"):
            title = f"My{title}"
        source, tests = _TEMPLATE.format(title=title), _TESTS
        if like:
            source = read_source(self.find(like))
            tests = read_source(self.tests(like)) if self.tests(like).is_file() else ""
        write_private(path, source)
        if tests and not self.tests(name).exists():
            write_private(self.tests(name), tests)
        return path

    def editable(self, name: str) -> Path:
        """The file to edit. A bundled strategy is first copied to the user's folder."""
        path = self.find(name)
        return path if path.parent == self.folder else self.create(name, like=name)

    async def changes(self) -> AsyncIterator[set[str]]:
        """The names of strategies as they are saved or removed, by any program."""
        from watchfiles import awatch

        make_private_folder(self.folder)
        try:
            async for batch in awatch(self.folder, debounce=100, step=100, recursive=False, watch_filter=None):
                paths = {Path(path) for _, path in batch}
                if names := {path.stem for path in paths if path.suffix == ".py"}:
                    yield names
        except (OSError, RuntimeError) as error:
            raise LoomError(f"Cannot watch {self.folder} ({error}). A save still counts at the next turn.") from None
