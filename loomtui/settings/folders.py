"""Which project a working folder stands for."""

import os
import tempfile
from pathlib import Path

from loomtui.domain.projects import project_name
from loomtui.settings.config import Config


def project_of_folder(folder: Path, config: Config) -> str | None:
    """The one whose `[projects.NAME] folders` hold it; else the name of its repository; else its own name.

    A home folder, the temporary folder and the root are where programs start by default, and stand for none.
    """
    folder = Path(os.path.realpath(folder))
    listed = {
        Path(os.path.realpath(os.path.expanduser(path))): name  # noqa: PTH111 (pathlib raises for an unknown user)
        for name, project in config.projects.items()
        for path in project.folders
    }
    places = [folder, *folder.parents]
    for place in places:
        if place in listed:
            return project_name(listed[place])
    nowhere = {Path(os.path.realpath(path)) for path in (Path.home(), tempfile.gettempdir(), folder.anchor)}
    repository = next((place for place in places if place not in nowhere and os.path.exists(place / ".git")), None)  # noqa: PTH110
    return None if folder in nowhere else project_name(_name_of(repository or folder)[:100])


def _name_of(folder: Path) -> str:
    """A linked worktree of git goes by the name of the repository that it belongs to."""
    try:
        link = (folder / ".git").read_text(errors="replace")[:4096]
    except OSError:  # It is a folder, or is not there.
        return folder.name
    repository, linked, _ = link.removeprefix("gitdir:").strip().partition("/.git/worktrees/")
    return Path(repository).name if linked else folder.name
