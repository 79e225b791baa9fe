"""The largest input that the readers accept. docs/files.md states the same figures."""

from loomtui.ingest.problems import Unreadable

MB = 1024 * 1024

TEXT = 32 * MB  # a text format that is parsed whole
BINARY = 200 * MB  # a PDF or Word file
MESSAGE = 50 * MB  # one mail with its attachments
LINE = 16 * MB  # one line of JSON Lines, or one row of a table
NESTING = 3  # archives and attachments inside one another
MEMBERS = 200_000  # files in one archive
EXPANSION = 200  # what an archive may unpack to, as a multiple of its own size
FREE_EXPANSION = 32 * MB  # below this, any ratio passes
ITEM = 64 * MB  # one conversation of a JSON export
MIME_DEPTH = 30  # parts of a mail inside one another
HTML_DEPTH = 1000
OCCURRENCES = 50_000  # events in one calendar file
PAGES = 10_000
PROBLEMS = 100  # reported one by one for a file; the rest are counted


def too_large(limit: int) -> Unreadable:
    return Unreadable(f"is larger than the limit of {limit // MB} MB")
