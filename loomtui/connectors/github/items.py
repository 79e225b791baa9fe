"""Issues, pull requests and comments as entries, each with what it asks of the user."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from loomtui.domain.actions import Action
from loomtui.domain.records import Entry, Request

MARK = re.compile(r"<!-- loomtui:\w+ -->")


@dataclass(frozen=True, slots=True)
class Issue:
    """Or a pull request, which the API lists in the same shape."""

    data: dict[str, Any]
    connector: str

    @property
    def repo(self) -> str:
        return "/".join(self.data["repository_url"].split("/")[-2:])

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.data['number']}"

    @property
    def updated(self) -> datetime:
        return datetime.fromisoformat(self.data["updated_at"])

    def review(self) -> Entry:
        return self._entry(f"review:{self.name}", self.data, Request("review", "your review was requested"))

    def assignment(self) -> Entry:
        due = (self.data.get("milestone") or {}).get("due_on")
        request = Request("task", "it was assigned to you", due=datetime.fromisoformat(due) if due else None)
        return self._entry(f"assigned:{self.name}", self.data, request)

    def mentions(self, comments: list[dict[str, Any]], login: str, oldest: datetime) -> list[Entry]:
        """Each post that names the user, and the user's own.

        A mention waits until they have written after it, unless it is from before `oldest`.
        """
        named = re.compile(rf"(?<![\w`])@{re.escape(login)}(?![\w/-])", re.IGNORECASE)
        posts = [self.data, *comments]
        answered = max((at for at, post in enumerate(posts) if author_of(post) == login), default=-1)
        reply = {"repo": self.repo, "number": self.data["number"], "body": ""}
        action = Action("github.comment", self.repo, reply, self.connector)
        entries = []
        for at, post in enumerate(posts):
            id = f"comment:{self.name}/{post['id']}"
            if author_of(post) == login:
                entries.append(self._entry(id, post, None))
            elif named.search(post.get("body") or ""):
                waits = at > answered and datetime.fromisoformat(post["created_at"]) >= oldest
                request = Request("reply", f"{author_of(post)} mentioned you", open=waits, action=action)
                entries.append(self._entry(id, post, request))
        return entries

    def _entry(self, id: str, post: dict[str, Any], request: Request | None) -> Entry:
        parts = (post.get("title"), MARK.sub("", post.get("body") or "").strip(), post["html_url"])
        return Entry(
            text="\n\n".join(filter(None, parts)),
            kind="issue" if post is self.data else "comment",
            source_id=id,
            thread=self.name,
            author=author_of(post),
            time=datetime.fromisoformat(post["created_at"]),
            title=f"{self.name}: {self.data['title']}",
            request=request,
        )


def author_of(post: dict[str, Any]) -> str:
    return str((post.get("user") or {}).get("login") or "ghost")
