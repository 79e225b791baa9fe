"""Messages as JSON Lines: each line becomes one raw record."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from loomtui.ingest import limits
from loomtui.ingest.dates import Dates
from loomtui.ingest.decoding import decode, lines, open_text
from loomtui.ingest.document import Document
from loomtui.ingest.exports import coding_agents
from loomtui.ingest.formats import Found
from loomtui.ingest.messages import known_fields, message
from loomtui.ingest.problems import Unreadable
from loomtui.ingest.readers import json as json_reader

# Not strict: people paste tabs into strings.
_DECODER = json.JSONDecoder(strict=False)
_REMARKS = ("#", "//", "```")
_OPENING = 50  # lines; a coding agent's transcript may begin with bookkeeping


def read(document: Document) -> Found:
    if re.match(r"\s*[\[{]\s*\n", decode(document.head())):  # One value spread over many lines.
        yield from json_reader.read(document)
        return
    if any(coding_agents.is_transcript(value) for _, value in islice(_values(document), _OPENING)):
        yield from _transcript(document)
        return
    dates = Dates(document.zone, lambda: (known_fields(v).get("time") for _, v in _values(document) if type(v) is dict))
    for number, value in _values(document):
        try:
            if isinstance(value, Unreadable):
                raise value
            yield message(value, dates)
        except Unreadable as error:
            yield document.problem(f"line {number}: {error}")


def _transcript(document: Document) -> Found:
    """A line that cannot be read is passed over: it is a tool's huge output, or the last one, still being written."""
    return coding_agents.exchanges((value for _, value in _values(document)), Dates(document.zone, tuple))


def _values(document: Document) -> Iterator[tuple[int, object]]:
    with open_text(document) as file:
        for number, line in enumerate(lines(file), 1):
            if line is None:
                yield number, limits.too_large(limits.LINE)
            # Joined files carry a byte-order mark at each seam.
            elif (line := line.strip().strip("\ufeff\x1a\0,")) and not line.startswith(_REMARKS):
                value = _parse(line)
                if isinstance(value, list) and (not value or any(isinstance(item, dict) for item in value)):
                    yield from ((number, item) for item in value)
                else:
                    yield number, value


def _parse(line: str) -> object:
    try:
        return _DECODER.decode(line)
    except json.JSONDecodeError as error:
        return Unreadable(f"is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})")
    except RecursionError:
        return Unreadable("is nested too deeply")
    except ValueError:
        return Unreadable("holds a number that is too long")
