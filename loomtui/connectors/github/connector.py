"""The GitHub connector: review requests, assigned issues and mentions; it can comment."""

import re
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Annotated, Any

from loomtui.connectors.github.api import Api
from loomtui.connectors.github.items import Issue
from loomtui.connectors.protocol import Batch, Connector, Cursor, Options, ask, note, token
from loomtui.connectors.web import Web, check_url
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import BadInput
from loomtui.domain.records import Entry

_LISTS = {
    "review": "/search/issues?q=is%3Apr+is%3Aopen+review-requested%3A%40me&sort=updated&per_page=100",
    "assigned": "/issues?filter=assigned&state=open&sort=updated&per_page=100",
    "mentioned": "/issues?filter=mentioned&state=open&sort=updated&per_page=100",
}
_MOST_PAGES = 10


class GitHubOptions(Options, frozen=True, kw_only=True):
    repos: Annotated[tuple[str, ...], ask("Only these repositories or owners; by default all", "acme/app, acme")] = ()
    token_command: Annotated[str, ask("Prints the token, in place of a stored one", "gh auth token")] = ""
    days: Annotated[int, note("How old a mention may be on the first sync", ge=0, le=18_000)] = 30
    url: Annotated[str, note("The API's address, for GitHub Enterprise")] = "https://api.github.com"
    ca_file: Annotated[str, note("A private certificate authority, as a PEM file")] = ""

    def __post_init__(self) -> None:
        check_url(self.url)


class GitHubConnector(Connector[GitHubOptions]):
    about = "Review requests, assigned issues and mentions; comments"
    options_type = GitHubOptions
    secret_label = "Access token"

    @property
    def needs_secret(self) -> bool:
        return not self.options.token_command

    @property
    def actions(self) -> frozenset[str]:
        return frozenset({"github.comment"})

    async def test(self) -> str:
        return f"Logged in as {(await (await self._api()).call('GET', '/user'))['login']}."

    async def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        """The cursor holds each page's tag and issues, and for each issue its last change and its records' ids."""
        api = await self._api()
        login = cursor.get("login") or (await api.call("GET", "/user"))["login"]
        now = self.settings.clock.now()
        since = cursor.get("since") or int((now - timedelta(days=self.options.days)).timestamp())
        fixed, oldest = {"login": login, "since": since}, datetime.fromtimestamp(since, now.tzinfo)
        old_pages, issues = cursor.get("pages", {}), dict(cursor.get("issues", {}))
        pages: dict[str, Any] = {}
        for listing, first in _LISTS.items():
            path: str | None = first
            for _ in range(_MOST_PAGES):
                if not path:
                    break
                items, etag, following = await api.page(path, old_pages.get(path, {}).get("etag"))
                wanted = self._wanted(items or [])
                if listing == "mentioned":  # An old request for review still waits, but an old mention does not.
                    wanted = [issue for issue in wanted if issue.updated >= oldest]
                listed = {f"{listing}:{issue.name}": issue for issue in wanted}
                pages[path] = old_pages[path] if items is None else {"etag": etag, "next": following, "keys": [*listed]}
                path = pages[path]["next"]
                for key, issue in listed.items():
                    changed, ids = issues.get(key, (None, []))
                    if changed != issue.data["updated_at"]:
                        entries = await self._entries(api, listing, issue, login, oldest)
                        issues[key] = [issue.data["updated_at"], [entry.source_id for entry in entries]]
                        deleted = [id for id in ids if id not in issues[key][1]]
                        yield Batch(entries, fixed | {"pages": old_pages, "issues": dict(issues)}, ended=deleted)
        still = {key for page in pages.values() for key in page["keys"]}
        ended = [id for key in issues.keys() - still for id in issues.pop(key)[1]]
        yield Batch((), fixed | {"pages": pages, "issues": issues}, ended=ended)

    async def act(self, action: Action, key: str) -> Receipt:
        if not (body := str(action.payload.get("body") or "").strip()):
            raise BadInput("The comment is empty. Edit the draft first.")
        if (earlier := await self.verify(action, key)).outcome is Outcome.VERIFIED:
            return earlier
        posted = await (await self._api()).call("POST", _comments(action), {"body": f"{body}\n\n{_mark(key)}"})
        return Receipt(Outcome.UNVERIFIED, "GitHub accepted the comment.", reference=posted["html_url"])

    async def verify(self, action: Action, key: str) -> Receipt:
        async for comment in (await self._api()).everything(f"{_comments(action)}?per_page=100"):
            if _mark(key) in (comment.get("body") or ""):
                address = comment["html_url"]
                return Receipt(Outcome.VERIFIED, f"Read the comment back at {address}.", reference=address)
        return Receipt(Outcome.FAILED, "The comment is not on the issue.", "Approve it again.")

    async def _api(self) -> Api:
        options = self.options
        secret = await self.credentials.get(options.token_command)
        return Api(Web(options.timeout, options.ca_file), options.url, secret, self.settings.clock)

    def _wanted(self, items: list[Any]) -> list[Issue]:
        repos = {name.lower() for name in self.options.repos}
        issues = (Issue(item, self.name) for item in items)
        return [one for one in issues if not repos or repos & {one.repo.lower(), one.repo.lower().partition("/")[0]}]

    async def _entries(self, api: Api, listing: str, issue: Issue, login: str, oldest: datetime) -> list[Entry]:
        if listing != "mentioned":
            return [issue.review() if listing == "review" else issue.assignment()]
        path = f"/repos/{issue.repo}/issues/{issue.data['number']}/comments?per_page=100"
        return issue.mentions([comment async for comment in api.everything(path)], login, oldest)


def _comments(action: Action) -> str:
    repo, number = str(action.payload.get("repo")), str(action.payload.get("number"))
    if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", repo, re.ASCII) or not re.fullmatch("[0-9]+", number):
        raise BadInput("A comment needs a `repo` such as acme/app and the `number` of an issue.")
    return f"/repos/{repo}/issues/{number}/comments"


def _mark(key: str) -> str:
    """Unseen on the page. It is how a comment is found again, and never posted twice."""
    return f"<!-- loomtui:{token(key)} -->"
