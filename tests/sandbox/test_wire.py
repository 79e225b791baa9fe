import random

import pytest

from loomtui.sandbox.worker import wire
from loomtui.strategy.options import Option
from loomtui.strategy.slots import Item, Slot
from loomtui.strategy.values import Message

HONEST = [
    wire.Ready(wire.Confinement(("Landlock",), ("files",))),
    wire.Loaded(wire.Description("Mine", {"build": 3}, {"k": Option(8, "help", 0, 40)})),
    wire.Ask("search", {"query": "größe", "k": 3}),
    wire.Log("line"),
    wire.Done(None, [Slot("a", (Item("x", "r1"), Item(message=Message("user", "hi"))))], ("*",), {"n": [1]}),
    wire.Failed("boom", 7),
]
SPLINTERS = [b"null", b"[]", b"{}", b"-1", b"1e999", b"9" * 400, b'"\\ud800"', b"\xff", b"[" * 3000, b'"type":"Load",']


def body(message):
    return wire.frame(message)[wire.HEADER.size :]


@pytest.mark.parametrize("message", HONEST)
def test_round_trip(message):
    assert wire.from_worker(body(message)) == message


def test_damaged_messages_are_refused_or_still_well_formed():
    chance, refused = random.Random(4), 0
    for _ in range(8000):
        data = bytearray(body(chance.choice(HONEST)))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 6)] = chance.choice([*SPLINTERS, chance.randbytes(1), b"7"])
        try:
            message = wire.from_worker(bytes(data))
        except wire.WireError:
            refused += 1
        else:
            assert type(wire.from_worker(body(message))) is type(message)
    assert 4000 < refused < 8000


def test_deep_nesting_is_refused():
    with pytest.raises(wire.WireError, match="nested"):
        wire.from_worker(b'{"type":"Ask","name":"x","arguments":{"a":%s}}' % (b"[" * 200 + b"]" * 200))
