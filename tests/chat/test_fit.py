import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loomtui.chat.fit import DoesNotFit, fit
from loomtui.chat.toolbox import schema_of
from loomtui.chat.wording import Round, tokens_of, user_message
from loomtui.domain.conversations import ToolUse
from loomtui.operations.catalog import declared
from loomtui.strategy.slots import Item, Slot
from loomtui.strategy.values import Message

texts = st.builds(str.__mul__, st.sampled_from(["word ", "7 ", "漢字", "é\n", "{}", "  x", "🙂"]), st.integers(1, 200))
uses = st.builds(ToolUse, st.just("memory_search"), st.fixed_dictionaries({"query": texts}), texts)
messages = st.builds(Message, st.sampled_from(["user", "assistant"]), texts, st.lists(uses, max_size=2).map(tuple))
items = st.builds(Item, texts) | st.builds(Item, message=messages)
rounds = st.builds(lambda use: Round("", (use,), ("call",)), uses)
QUESTION = "The one question?"


def slots(trims=("end", "start", "middle", "drop"), floors=(0.0, 0.1, 0.5), ceilings=(0.5, 0.7, 1.0)):
    slot = st.builds(
        Slot,
        name=st.uuids().map(str),
        items=st.lists(items, max_size=5).map(tuple),
        title=st.sampled_from(["", "Title"]),
        role=st.sampled_from(["system", "user"]),
        position=st.sampled_from([0, 50, 150]),
        priority=st.integers(0, 5),
        min_share=st.sampled_from(floors),
        max_share=st.sampled_from(ceilings),
        trim=st.sampled_from(trims),
    )
    return st.lists(slot, max_size=5)


@settings(max_examples=200)
@given(slots(), st.integers(20, 4000), st.integers(0, 5), st.lists(rounds, max_size=3))
def test_it_fits_keeps_the_question_and_parts_no_call_from_its_result(slots, room, tools, rounds):
    prompt = fit(slots, user_message(QUESTION), room, tools=[schema_of(t) for t in declared()[:tools]], rounds=rounds)
    assert tokens_of(prompt.messages, prompt.tools) <= sum(slot.tokens for slot in prompt.slots) <= room
    assert sum(QUESTION in (m["content"] or "") for m in prompt.messages if m["role"] == "user") == 1
    awaited = []
    for message in prompt.messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] == awaited.pop(0)
        else:
            assert not awaited
            awaited = [call["id"] for call in message.get("tool_calls", ())]
    assert not awaited


@given(slots(floors=[0.0], ceilings=[1.0]), st.integers(20, 3000))
def test_the_lowest_priority_goes_first(slots, room):
    reports = [
        r for r in fit(slots, user_message(QUESTION), room).slots if r.priority is not None and r.wanted < room - 20
    ]
    for trimmed in (report for report in reports if report.tokens < report.wanted):
        assert trimmed.why
        assert all(other.tokens == 0 for other in reports if other.priority < trimmed.priority)


@given(slots(), st.integers(20, 3000))
def test_no_slot_passes_its_max_share(slots, room):
    taken = {report.name: report.tokens for report in fit(slots, user_message(QUESTION), room).slots}
    assert all(taken[slot.name] <= slot.max_share * room for slot in slots)


def test_a_min_share_holds_against_a_higher_priority():
    lines = tuple(Item("word " * 10) for _ in range(100))
    low, high = Slot("low", lines, priority=1, min_share=0.3), Slot("high", lines, priority=9)
    kept, rest = fit([low, high], user_message(QUESTION), 1000).slots[:2]
    assert 290 <= kept.tokens <= 315 and rest.tokens > 650


@pytest.mark.parametrize(
    ("trim", "first", "last"), [("end", True, False), ("start", False, True), ("middle", True, True)]
)
def test_one_long_text_is_cut_where_the_slot_says(trim, first, last):
    slot = Slot("text", (Item("ALPHA " + "word " * 500 + "OMEGA"),), trim=trim)
    text = fit([slot], user_message(QUESTION), 100).messages[0]["content"]
    assert ("ALPHA" in text, "OMEGA" in text) == (first, last)


def test_what_cannot_be_trimmed_is_refused_with_its_size():
    with pytest.raises(DoesNotFit, match="Your message needs about 50"):
        fit([], user_message("word " * 500), 100)
    with pytest.raises(DoesNotFit, match="rules"):
        fit([Slot("rules", (Item("word " * 500),), trim="never")], user_message(QUESTION), 100)
