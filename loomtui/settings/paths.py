"""Where loomtui keeps its files, and how it writes them."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from loomtui.domain.errors import LoomError


@dataclass(frozen=True, slots=True)
class Paths:
    config_dir: Path
    data: Path
    use_keyring: bool

    @classmethod
    def under(cls, home: str | Path) -> "Paths":
        """Everything in one folder, with the system keyring kept out of it."""
        home = Path(home).expanduser().absolute()
        return cls(home, home, use_keyring=False)

    @classmethod
    def find(cls) -> "Paths":
        if home := os.environ.get("LOOMTUI_HOME"):
            return cls.under(Path(home))
        import platformdirs

        return cls(platformdirs.user_config_path("loomtui"), platformdirs.user_data_path("loomtui"), use_keyring=True)

    @property
    def config(self) -> Path:
        return self.config_dir / "config.toml"

    @property
    def strategies(self) -> Path:
        return self.config_dir / "strategies"

    @property
    def store(self) -> Path:
        return self.data / "loom.db"

    @property
    def drafts(self) -> Path:
        return self.data / "drafts"

    @property
    def backups(self) -> Path:
        return self.data / "backups"


def make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise LoomError(f"Cannot create the folder {folder}: {error.strerror}.") from error


def write_private(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, readable by its owner alone. A crash leaves the old file or the new."""
    make_private_folder(path.parent)
    path = path.resolve()  # A dotfile manager's link must stay a link.
    try:
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
            replace_durably(Path(name), path)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise LoomError(f"Cannot write {path}: {error.strerror}.") from error


def replace_durably(new: Path, path: Path) -> None:
    _flush(new)
    new.replace(path)
    _flush(path.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
