import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomtui.memory.reading import sentences
from loomtui.store import readings
from tests.support.loop import ME, mail


async def reading_of(loom, text, **fields):
    record = await mail(loom, text, **fields)
    await loom.memory.reader.run()
    return await loom.store.read(readings.get, record.id)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Hi Sam,\n\nThanks for the call. Does Friday\nwork for you?\n\nAna", "Does Friday work for you?"),
        ("Hi Sam, how are you? Is the deck ready?", "Is the deck ready?"),
        ("Thanks!\n\nWhich plan did you pick?", "Which plan did you pick?"),
        ("Hi Sam,\n\nThanks!\n\nOne more thing.\n\nIs the deck ready?\n\nAna", "Is the deck ready?"),
        ("Please send the signed contract by Friday.", "Please send the signed contract by Friday."),
        ("When you get a moment, could you sign it.", "When you get a moment, could you sign it."),
        ("Let me know by Monday which one.", "Let me know by Monday which one."),
        ("Can you open https://example.com/a?b=1?", "Can you open https://example.com/a?b=1?"),
        ("合同收到了。周五可以开会吗？谢谢", "周五可以开会吗？"),
        ("هل يمكنك الحضور غدا؟", "هل يمكنك الحضور غدا؟"),
        ("Μπορείς αύριο;", "Μπορείς αύριο;"),
        ("¿Puedes venir mañana?", "¿Puedes venir mañana?"),
        ("All done.\n\nBest,\nAna\n\nPS: are you coming on Friday?", "are you coming on Friday?"),
    ],
)
async def test_finds_what_is_asked(loom, text, question):
    reading = await reading_of(loom, text)
    assert (reading.needs != "nothing", [act.quote for act in reading.acts if act.kind == "asks"]) == (True, [question])


@pytest.mark.parametrize(
    "text",
    [
        "The report is at https://example.com/r?id=7&x=1 and example.com/s?q=2.",
        "Done.\n\n> Can you send it?",
        "Shipped.\n\n-- \nAna Ruiz\nNeed a faster site? Call us",
        "Shipped.\n\nBest regards,\nAna Ruiz\nHave you tried our new app?",
        "Shipped.\n\nAna\nWhy not book a demo?",
        "Please find the invoice attached. Please let me know if you have any questions.",
        "Hi Sam, how are you? The parcel left today. Questions? It is all in the manual.",
        "I liked the talk “What is a loom?” a lot.",
        "I don?t need it any more; thanks.",
        "If anything is unclear, please call.",
        "???",
    ],
)
async def test_ordinary_mail_asks_nothing(loom, text):
    assert (await reading_of(loom, text)).needs == "nothing"


@pytest.mark.parametrize(
    ("text", "fields", "needs"),
    [
        ("Hi Bob,\n\nCan you check the totals?", {"to": f"bob@example.com, {ME}"}, "nothing"),
        ("Hi Bob,\n\nCan you or Sam check the totals?", {"to": f"bob@example.com, {ME}"}, "reply"),
        ("Hi all,\n\nCan you check the totals?", {"to": f"bob@example.com, {ME}"}, "reply"),
        ("Bob,\n\nCan you check the totals?", {"to": f"bob@example.com, {ME}"}, "nothing"),
        ("Colleagues,\n\nCan you check the totals?", {"to": f"bob@example.com, {ME}"}, "reply"),
        ("Sam,\n\nCan you check the totals?", {"to": "bob@example.com", "Cc": ME}, "reply"),
        ("Bob, can you check the totals?", {"to": f"bob@example.com, {ME}"}, "nothing"),
        ("Can you check the totals?", {"to": "bob@example.com", "Cc": ME}, "nothing"),
        ("Sam, can you check the totals?", {"to": "bob@example.com", "Cc": ME}, "reply"),
    ],
)
async def test_headers_and_names_say_whom_it_is_for(loom, text, fields, needs):
    assert (await reading_of(loom, text, **fields)).needs == needs


@given(st.text(alphabet='a ?"“\n>-.,:/Hi1'))
def test_every_sentence_is_a_quote(text):
    for sentence in sentences.split(text).sentences:
        assert sentence in " ".join(text.split())


async def test_an_important_request_is_due_by_the_only_day_that_its_mail_names(loom):
    text = "We can offer you the $2M contract. It is on the table through 12 March. Send me your audited accounts."
    (ask,) = [act for act in (await reading_of(loom, text)).acts if act.kind == "asks"]
    assert ask.due.date().isoformat() == "2026-03-12"


@pytest.mark.parametrize("signed", ["AR", "/Ana", "Ana Ruiz (she/her)", "Ana Ruiz | Sales", "Ana Ruiz, The Bell Hotel"])
def test_a_letter_ends_where_its_writer_signs(signed):
    assert sentences.split(f"Shipped.\n\n{signed}\nWhy not book a demo?", "Ana Ruiz").sentences == ["Shipped."]
