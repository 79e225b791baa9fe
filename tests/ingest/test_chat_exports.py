"""Fictional chats, laid out as each program exports them."""

import json

import pytest

from loomtui.domain.records import Voice
from tests.support.samples import entries, outcome, skipped, zipped


def said(name, content):
    found = entries(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return [(one.author, one.time and f"{one.time:%Y-%m-%d %H:%M}", one.text) for one in found]


@pytest.mark.parametrize(
    "stamp",
    [
        "3/2/25, 7:05\u202fPM - ",
        "02/03/2025, 19:05 - ",
        "02.03.25, 19:05 - ",
        "02/03/2025, 7:05 p. m. - ",
        "2025/3/2 下午7:05 - ",
        "2.3.2025 klo 19.05 - ",
        "\u200e[02.03.25, 19:05:12] ",
        "[3/2/25, 7:05:12\u202fPM] ",
    ],
)
def test_whatsapp(stamp):
    chat = f"{stamp}Messages are end-to-end encrypted.\n{stamp}Nora Lind: Note: it is 3,000\nin cash\n{stamp}Bo: ok\n"
    expected = [("Nora Lind", "2025-03-02 19:05", "Note: it is 3,000\nin cash"), ("Bo", "2025-03-02 19:05", "ok")]
    assert said("a.txt", chat) == said("Chat.zip", zipped({"_chat.txt": chat})) == expected
    assert skipped("a.txt", chat) == [("a.txt", "is a notice from WhatsApp")]


def test_whatsapp_dates_are_settled_by_the_others_or_else_named():
    assert said("a.txt", "3/2/25, 19:05 - Bo: a\n13/2/25, 19:05 - Bo: b")[0][1] == "2025-02-03 19:05"
    (found,), (problem,) = outcome("a.txt", "3/2/25, 19:05 - Bo: a")
    assert (found.author, found.time) == ("Bo", None) and "'3/2/25' could start with the day" in problem


def test_a_log_is_no_chat():
    assert entries("a.txt", "[2025-03-02 19:05:12] INFO: started")[0].kind == "passage"


def test_telegram_by_chat_and_by_account():
    common = {"type": "message", "date_unixtime": "1771524060", "from": "Nora", "from_id": "user1"}
    runs = ["It is ", {"type": "bold", "text": "3,000"}, {"type": "text_link", "text": ", here", "href": "https://x"}]
    messages = [
        {"id": 1, "type": "service", "actor": "Nora", "action": "phone_call", "text": ""},
        {"id": 2, "text": runs, **common},
        {"id": 3, "text": "Cash only", "forwarded_from": "Kestrel Hall", **common},
    ]
    chat = {"name": "Nora", "type": "personal_chat", "id": 5, "messages": messages}
    expected = [("Nora", "It is 3,000, here (https://x)"), ("Kestrel Hall", "Cash only")]
    for export in (chat, {"about": "Your data", "chats": {"list": [chat]}}):
        assert [(author, text) for author, _, text in said("result.json", export)] == expected


def test_messenger_is_put_in_order_and_its_letters_mended():
    name = "Zoë".encode().decode("latin-1")
    messages = [
        {"sender_name": "Bo", "timestamp_ms": 1771524120000, "photos": [{"uri": "a.jpg"}]},
        {"sender_name": name, "timestamp_ms": 1771524060000, "content": "Café 😀".encode().decode("latin-1")},
    ]
    assert said("message_1.json", {"participants": [{"name": name}], "messages": messages}) == [
        ("Zoë", "2026-02-19 18:01", "Café 😀"),
        ("Bo", "2026-02-19 18:02", "[photo]"),
    ]


@pytest.mark.parametrize(
    "date", ["Thursday, February 19, 2026 at 6:01:00\u202fPM UTC", "Donnerstag, 19. Februar 2026 um 18:01:00 UTC"]
)
def test_google_chat(date):
    message = {"creator": {"name": "Nora", "user_type": "Human"}, "created_date": date, "text": "Paid"}
    assert said("Space A/messages.json", {"messages": [message]}) == [("Nora", "2026-02-19 18:01", "Paid")]


def test_slack_blocks_and_shared_messages():
    typed = [{"type": "text", "text": "Ask "}, {"type": "user", "user_id": "U2"}]
    rich = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": typed}]}
    section = {"type": "section", "text": {"type": "mrkdwn", "text": "Disk is full"}}
    shared = {"is_share": True, "author_name": "Lee", "text": "It is 3,000", "ts": "1771520000.1"}
    day = [
        {"type": "message", "user": "U1", "ts": "1771524060.1", "text": "", "blocks": [rich], "attachments": [shared]},
        {"type": "message", "username": "ops", "ts": "1771524120.1", "text": "Alert", "blocks": [section]},
    ]
    users = [{"id": "U1", "real_name": "Nora"}, {"id": "U2", "real_name": "Lee"}]
    assert said("a.zip", zipped({"users.json": json.dumps(users), "general/2026-02-19.json": json.dumps(day)})) == [
        ("Nora", "2026-02-19 18:01", "Ask @Lee"),
        ("Lee", "2026-02-19 16:53", "It is 3,000"),
        ("ops", "2026-02-19 18:02", "Alert\nDisk is full"),
    ]


def test_claude_keeps_the_last_edit_and_the_last_version_of_an_artifact():
    def turn(id, parent, sender, *content):
        return {"uuid": id, "parent_message_uuid": parent, "sender": sender, "content": content}

    def artifact(**fields):
        return {"type": "tool_use", "name": "artifacts", "input": {"id": "plan", **fields}}

    done = {"type": "tool_result", "name": "artifacts", "content": [{"type": "text", "text": "OK"}]}
    messages = [
        turn("1", "0", "human", {"type": "text", "text": "Plan for May"}),
        turn("2", "0", "human", {"type": "text", "text": "Plan for April"}, {"type": "voice_note", "text": "Soon"}),
        turn("3", "2", "assistant", artifact(command="create", title="Plan", content="Opens 9 April."), done),
        turn("4", "3", "assistant", artifact(command="update", old_str="9", new_str="16"), done),
    ]
    export = json.dumps([{"uuid": "c", "chat_messages": messages}])
    asked, plan = entries("conversations.json", export)
    assert asked.text == "Plan for April\n\nSoon"
    assert (plan.title, plan.text, plan.voice) == ("Plan", "Opens 16 April.", Voice.INFERENCE)
    assert [reason for _, reason in skipped("conversations.json", export)] == ["was replaced by an edit or a retry"]


def test_a_claude_project():
    project = {"name": "Hall", "prompt_template": "Be brief.", "docs": [{"filename": "terms.md", "content": "Cash."}]}
    found = entries("a.zip", zipped({"projects.json": json.dumps([project])}))
    assert [(one.title, one.text) for one in found] == [("Hall", "Be brief."), ("terms.md", "Cash.")]


def test_chatgpt_names_and_canvas():
    def node(id, text, recipient="all"):
        content = {"content_type": "text", "parts": [text]}
        message = {"id": id, "author": {"role": "assistant"}, "recipient": recipient, "content": content}
        return {"parent": str(int(id) - 1), "message": message}

    rewrite = {"updates": [{"pattern": ".*", "replacement": "Opens 16 April."}]}
    nodes = {
        "1": node("1", 'Eat at \ue200entity\ue202["inn", "Quince House", "Bergen"]\ue201.\ue200cite\ue202turn0\ue201'),
        "2": node("2", json.dumps({"name": "Plan", "content": "Opens 9 April."}), "canmore.create_textdoc"),
        "3": node("3", json.dumps(rewrite), "canmore.update_textdoc"),
    }
    found = entries("a.json", json.dumps([{"title": "Trip", "mapping": nodes, "current_node": "3"}]))
    assert [(one.title, one.text) for one in found] == [("Trip", "Eat at Quince House."), ("Plan", "Opens 16 April.")]


def captions(*cues):
    return "WEBVTT\n\n" + "".join(f"00:0{at}.000 --> 00:0{at + 1}.000\n{cue}\n\n" for at, cue in enumerate(cues))


@pytest.mark.parametrize(
    "name", ["Lind, Nora", "Lind, Nora M. (Fjord AS, Oslo)", "Nora Lind | she/her", "+47 555 0100"]
)
def test_speakers_names(name):
    assert said("a.vtt", captions(f"{name}: It is due.", "Bo: Fine.")) == [
        (name, None, "It is due."),
        ("Bo", None, "Fine."),
    ]


@pytest.mark.parametrize(
    "cues",
    [
        [" \nthe<00:00:01.000><c> pilot</c>", "the pilot\n ", "the pilot\nopens<c> in</c>", "opens in\nApril"],
        ["the", "the pilot", "the pilot opens", "the pilot opens\nin April"],
    ],
)
def test_rolling_captions_give_each_word_once(cues):
    assert said("a.vtt", captions(*cues)) == [(None, None, "the pilot opens in April")]


NEWS = "25/02/2026, 18:30 - Sam: We move in April\n25/02/2026, 18:30 - Sam: Come and see\n"


def greeted(*names):
    return "".join(f"20/02/2026, 10:0{at} - {name}: Hello\n" for at, name in enumerate(names))


@pytest.fixture
def added(loom, tmp_path):
    async def added(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return (await loom.memory.intake.files([tmp_path / name])).added

    return added


async def test_the_same_words_in_other_whatsapp_chats_are_other_messages(added):
    assert await added("WhatsApp Chat with Ana.txt", greeted("Ana") + NEWS) == 3
    assert await added("WhatsApp Chat with Bo.txt", greeted("Bo") + NEWS) == 3
    assert await added("WhatsApp Chat with Choir.txt", greeted("Cy", "Bo", "Ana") + NEWS) == 5
    assert await added("WhatsApp Chat with Di.txt", NEWS) == await added("WhatsApp Chat with Ed.txt", NEWS) == 2


async def test_another_export_of_a_whatsapp_chat_adds_only_what_is_new(added):
    reply = "26/02/2026, 09:00 - Ana: Good\n"
    for before in (greeted("Ana"), greeted("Cy", "Bo")):
        await added(f"{len(before)}.txt", before + NEWS)
        assert await added(f"renamed {len(before)}.txt", before + NEWS) == 0
        assert await added(f"newer {len(before)}.txt", before + NEWS + reply) == 1
    assert await added("starts later.txt", NEWS + reply) == 0
    await added("WhatsApp Chat with Di.txt", NEWS)
    assert await added("WhatsApp Chat with Di (1).txt", NEWS + reply.replace("Ana", "Di")) == 1


async def test_the_same_words_in_other_chats_of_telegram_and_messenger(added):
    def telegram(id):
        message = {"id": 2, "type": "message", "date_unixtime": "1771524060", "from": "Sam", "text": "We move"}
        return {"name": "A", "type": "private_supergroup", "id": id, "messages": [message]}

    def messenger(id):
        message = {"sender_name": "Sam", "timestamp_ms": 1771524060000, "content": "We move"}
        return {"title": "A", "thread_path": f"inbox/a_{id}", "messages": [message]}

    for export in (telegram, messenger):
        counts = [await added(f"{export.__name__}{at}.json", export(id)) for at, id in enumerate((5, 6, 5))]
        assert counts == [1, 1, 0]


@pytest.mark.parametrize(
    "pasted",
    [
        "[20.02.26, 10:00:00] Olaf: No ferry",
        "[28.02.26, 07:00:00] Jörg: Hello",
        "28/02/2026, 07:30 - Olaf: No ferry",
    ],
)
def test_a_line_pasted_into_a_whatsapp_message_stays_in_it(pasted):
    chat = f"[28.02.26, 07:00:00] Jörg: Hello\n[28.02.26, 08:00:00] Petra: He wrote:\n{pasted}\ntrue?\n"
    assert said("a.txt", chat + "[28.02.26, 08:01:00] Jörg: Yes")[1:] == [
        ("Petra", "2026-02-28 08:00", f"He wrote:\n{pasted}\ntrue?"),
        ("Jörg", "2026-02-28 08:01", "Yes"),
    ]
    assert "looks pasted" in skipped("a.txt", chat)[0][1]


def test_late_messages_and_a_wrong_clock_are_no_pasting():
    assert len(said("a.txt", "28.02.26, 08:00 - Bo: a\n28.02.26, 07:40 - Al: b")) == 2
    assert len(said("a.txt", "28.02.26, 08:00 - Bo: a\n" + "20.02.26, 07:40 - Al: b\n" * 40)) == 41
    assert len(said("a.txt", "28.02.26, 08:00 - Messages are encrypted.\n20.02.26, 07:40 - Al: b")) == 1


def test_an_iphones_notices_are_nobodys_words():
    stamp = "[27.02.26, 19:05:11] Jörg: \u200e"
    chat = f"{stamp}Anrufe sind verschlüsselt.\n\u200e{stamp}Bild weggelassen\n{stamp}UMFRAGE:\nWann?\n"
    assert [text for _, _, text in said("a.txt", chat)] == ["Bild weggelassen", "UMFRAGE:\nWann?"]
    assert skipped("a.txt", chat) == [("a.txt", "is a notice from WhatsApp")]


def test_a_telegram_venue():
    venue = {"place_name": "Pelikan", "address": "Quay 3", "location_information": {"latitude": 1, "longitude": 2}}
    message = {"id": 1, "type": "message", "date_unixtime": "1771524060", "from": "Mia", "text": "", **venue}
    chat = {"type": "personal_chat", "id": 5, "messages": [message]}
    assert said("result.json", chat)[0][2] == "Pelikan\nQuay 3\n[location: 1, 2]"
