"""Loopback web servers: a site of fixed pages, and a stand-in for GitHub that follows its REST documentation."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.mail_servers import server_tls


class Site:
    """`pages` maps a path to its text, or to `(status, headers, text)`. It tags each page and answers 304."""

    def __init__(self, certificate=None):
        self.pages = {}
        self.log = []
        self.stalled = threading.Event()
        self.release = threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, headers, text = site.answer(self, sent)
                tag = f'"{hashlib.sha256((text + str(headers.get("Link"))).encode()).hexdigest()}"'
                if status == 200 and self.headers.get("If-None-Match") == tag:
                    status, text = 304, ""
                site.log.append((self.command, self.path, status))
                self.send_response(status)
                for name, value in (headers | {"ETag": tag, "Content-Length": len(text.encode())}).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(text.encode())

            do_POST = do_GET  # noqa: N815

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *arguments: None  # A client that gave up.
        if certificate:
            self._server.socket = server_tls(certificate).wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, request, sent):
        if request.path == "/stall":
            self.stalled.set()
            self.release.wait()
        page = self.pages.get(request.path, (404, {}, "Not found"))
        return (200, {}, page) if isinstance(page, str) else page

    def stop(self):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()


def rss(*titles):
    items = "".join(
        f"<item><guid>{title}</guid><title>{title}</title><pubDate>Sun, 01 Mar 2026 09:00:00 GMT</pubDate>"
        f"<description>&lt;p&gt;About &lt;b&gt;{title}&lt;/b&gt;&lt;/p&gt;</description></item>"
        for title in titles
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Example News</title>{items}</channel></rss>'


class GitHub(Site):
    """Serves two items a page, so that every list of three has to be paged."""

    TOKEN = "a-sample-token"

    def __init__(self):
        super().__init__()
        self.lists = {"review": [], "assigned": [], "mentioned": []}
        self.comments = {}
        self.refusal = None
        self.fail_after_posting = False

    def issue(self, listing, number, title, body="", repo="acme/app"):
        issue = self._post(number, "ann", body) | {"number": number, "title": title}
        issue["repository_url"] = f"{self.url}/repos/{repo}"
        self.lists[listing].append(issue)
        return issue

    def comment(self, number, login, body):
        posts = self.comments.setdefault(number, [])
        posts.append(self._post(number * 100 + len(posts), login, body))
        for issue in self.lists["mentioned"]:
            if issue["number"] == number:
                issue["updated_at"] = f"2026-03-01T10:{len(posts):02}:00Z"
        return posts[-1]

    def _post(self, id, login, body):
        times = dict.fromkeys(("created_at", "updated_at"), "2026-03-01T09:00:00Z")
        return {"id": id, "user": {"login": login}, "body": body, "html_url": f"https://example.com/{id}"} | times

    def answer(self, request, sent):
        if request.headers.get("Authorization") != f"Bearer {self.TOKEN}":
            return 401, {}, json.dumps({"message": "Bad credentials"})
        if self.refusal:
            return self.refusal
        address = urlsplit(request.path)
        query = dict(parse_qsl(address.query))
        if address.path == "/user":
            return 200, {}, json.dumps({"login": "sam"})
        if found := re.fullmatch(r"/repos/acme/app/issues/(\d+)/comments", address.path):
            if request.command == "POST":
                posted = self.comment(int(found[1]), "sam", json.loads(sent)["body"])
                return (502, {}, "") if self.fail_after_posting else (201, {}, json.dumps(posted))
            items = self.comments.get(int(found[1]), [])
        elif address.path == "/search/issues" and "review-requested:@me" in query["q"].split():
            items = self.lists["review"]
        elif address.path == "/issues":
            items = self.lists[query["filter"]]
        else:
            return 404, {}, json.dumps({"message": "Not Found"})
        page = int(query.get("page", 1))
        following = f'<{self.url}{address.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        shown = items[2 * page - 2 : 2 * page]
        if address.path == "/search/issues":
            shown = {"total_count": len(items), "incomplete_results": False, "items": shown}
        return 200, {"Link": following} if len(items) > 2 * page else {}, json.dumps(shown)
