import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomtui.cards.watchers.asking import greets_another, question_in


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Hi Sam,\n\nThanks for the call. Does Friday\nwork for you?\n\nAna", "Does Friday work for you?"),
        ("Hi Sam, how are you? Is the deck ready?", "Is the deck ready?"),
        ("Thanks!\n\nWhich plan did you pick?", "Which plan did you pick?"),
        ("Please send the signed contract by Friday.", "Please send the signed contract by Friday."),
        ("When you get a moment, could you sign it.", "When you get a moment, could you sign it."),
        ("Let me know by Monday which one.", "Let me know by Monday which one."),
        ("Did you see https://example.com/a?b=1?", "Did you see (link)?"),
        ("合同收到了。周五可以开会吗？谢谢", "周五可以开会吗？"),
        ("هل يمكنك الحضور غدا؟", "هل يمكنك الحضور غدا؟"),
        ("Μπορείς αύριο;", "Μπορείς αύριο;"),
        ("¿Puedes venir mañana?", "¿Puedes venir mañana?"),
        ("All done.\n\nBest,\nAna\n\nPS: are you coming on Friday?", "are you coming on Friday?"),
    ],
)
def test_finds_what_is_asked(text, question):
    assert question_in(text, "Ana Ruiz") == question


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
def test_ordinary_mail_asks_nothing(text):
    assert question_in(text, "Ana Ruiz") is None


def test_a_greeting_says_whom_it_is_for():
    assert greets_another("Hi Bob,\n\nCan you look?", "Sam Lee")
    assert not greets_another("Hi Bob,\n\nCan you or Sam look?", "Sam Lee")
    assert not greets_another("Hi all,\n\nCan you look?", "Sam Lee")


@given(st.text(alphabet='a ?"“\n>-.,:/Hi'))
def test_any_text_gives_a_sentence_or_nothing(text):
    found = question_in(text)
    assert found is None or (found.strip() and "\n" not in found)
