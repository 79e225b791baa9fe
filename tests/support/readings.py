"""Answers for the model reader, in a line each."""

import json


def act(name, *quotes, **fields):
    return {"act": name, "quotes": list(quotes), **fields}


def states(quote, text=None, kind="note", basis="fact", **fields):
    return act("states", quote, text=text or quote, kind=kind, basis=basis, **fields)


def reading(record, *acts, **fields):
    return {"record": record, "acts": list(acts), **fields}


def shown(request, prefix, *, new=False):
    """The claims ("c") or records ("r") in a request to the model reader. `new` leaves out those already read."""
    found = []
    for section in request["messages"][1]["content"].split("\n\n"):
        lines = (section.rpartition("\nNew:\n")[2] if new else section).splitlines()
        found += [json.loads(line) for line in lines if line.startswith(f'{{"id":"{prefix}')]
    return found
