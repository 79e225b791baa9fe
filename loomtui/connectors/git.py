"""Commits of a local repository. Nothing is fetched and nothing is written."""

import asyncio
import os
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

from loomtui.connectors.protocol import Batch, Connector, Cursor, Options, ask, note
from loomtui.domain.errors import LoomError
from loomtui.domain.records import Entry
from loomtui.domain.text import count, one_line

_BATCH = 500  # commits
_MOST_FILES = 12
# A commit message can hold anything but NUL.
_FORMAT = "--format=%x00%H%x00%aN%x00%at%x00%B%x00"


class GitOptions(Options, frozen=True, kw_only=True):
    path: Annotated[str, ask("The repository", "~/code/app", min_length=1)]
    branches: Annotated[tuple[str, ...], note("Only these; by default every local and remote branch")] = ()
    days: Annotated[int, note("How far back the first sync goes", ge=0, le=18_000)] = 90


class GitConnector(Connector[GitOptions]):
    about = "Commits of a local Git repository"
    options_type = GitOptions

    async def test(self) -> str:
        return f"Found {count(len(await self._tips()), 'branch head')} in {self._folder}."

    async def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        since = cursor.get("since") or int((self.settings.clock.now() - timedelta(days=self.options.days)).timestamp())
        known, tips = cursor.get("tips", []), await self._tips()
        # After a rebase an old tip may be gone.
        listing = ("rev-list", "--reverse", "--topo-order", "--ignore-missing", f"--max-age={since}", "--stdin")
        new = (await self._git(*listing, lines=[*tips, *(f"^{tip}" for tip in known)])).split() if tips else []
        for start in range(0, len(new), _BATCH):
            part = new[start : start + _BATCH]
            shown = ("log", "--no-walk=unsorted", "--no-show-signature", "--no-renames", "--name-only", _FORMAT)
            fields = (await self._git(*shown, "--encoding=UTF-8", "--stdin", lines=part)).split("\0")[1:]
            entries = [self._entry(*fields[at : at + 5]) for at in range(0, len(fields), 5)]
            known = [*known, part[-1]]  # Parents come first, so all that this commit reaches has been read.
            yield Batch(entries, {"since": since, "tips": known})
        yield Batch((), {"since": since, "tips": tips})

    @property
    def _folder(self) -> Path:
        return Path(self.options.path).expanduser()

    async def _tips(self) -> list[str]:
        if not self.options.branches:
            return sorted(set((await self._git("rev-parse", "--branches", "--remotes")).split()))
        verify = ("rev-parse", "--verify", "--end-of-options")
        return sorted({(await self._git(*verify, branch)).strip() for branch in self.options.branches})

    def _entry(self, id: str, author: str, seconds: str, message: str, names: str) -> Entry:
        files = names.strip().splitlines()
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        changed = f"\n\nFiles: {', '.join(files[:_MOST_FILES])}{more}" if files else ""
        plausible = seconds.isdecimal() and len(seconds) <= 10
        return Entry(
            text=f"{message.strip()}{changed}".strip() or "(no message)",
            kind="commit",
            source_id=id,
            thread=f"git:{self.name}",
            author=author,
            time=datetime.fromtimestamp(int(seconds), self.settings.clock.zone) if plausible else None,
            title=one_line(message.strip().partition("\n")[0]),
            place=id[:10],
        )

    async def _git(self, *arguments: str, lines: list[str] | None = None) -> str:
        pipe = asyncio.subprocess.PIPE
        # Inside a hook, GIT_DIR would point every command at another repository.
        env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
        command = ("git", "-C", str(self._folder), "-c", "core.quotePath=false", *arguments)
        try:
            git = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=pipe, env=env)
        except FileNotFoundError:
            raise LoomError("Git is not installed.") from None
        try:
            output, errors = await git.communicate("".join(f"{line}\n" for line in lines or ()).encode())
        finally:
            if git.returncode is None:
                git.kill()
        if git.returncode:
            raise LoomError(f"Git failed in {self._folder}: {one_line(errors.decode(errors='replace'))}")
        return output.decode(errors="replace")
