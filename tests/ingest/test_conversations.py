import json

from loomtui.domain.records import Voice
from loomtui.ingest.walk import walk
from tests.support.samples import entries, on_disk, outcome, zipped


def node(id, parent, role, text, **more):
    message = {"id": id, "author": {"role": role}, "create_time": 1771056720, "content": {"parts": [text]}}
    return id, {"parent": parent, "message": message | more}


CHATGPT = {
    "id": "c1",
    "title": "Pricing",
    "current_node": "4",
    "mapping": dict(
        [
            node("0", None, "system", "Rules"),
            node("1", "0", "user", "A first try"),
            node("2", "0", "user", "What price?"),
            node("3", "2", "assistant", "search()", recipient="web"),
            node("4", "3", "assistant", "Ten.\ue200cite\ue202turn0\ue201"),
        ]
    ),
}
SLACK = {
    "users.json": [{"id": "U1", "real_name": "Ann Lee"}, {"id": "U2", "name": "bo"}],
    "channels.json": [{"name": "general"}],
    "general/2026-02-14.json": [
        {"type": "message", "subtype": "channel_join", "user": "U1", "text": "joined", "ts": "1771056700.1"},
        {"type": "message", "user": "U1", "text": "<@U2> a &lt; b <https://example.com|here>", "ts": "1771056720.1"},
        {"type": "message", "user": "U2", "text": "Yes", "ts": "1771056730.1", "thread_ts": "1771056720.1"},
        {"type": "message", "subtype": "bot_message", "username": "Sam", "text": "Built", "ts": "1771056740.1"},
    ],
}


def test_bad_lines_are_named_and_the_rest_is_read():
    lines = ['{"text": "one"}', "{broken", '{"id": 3}', "17", "[" * 100_000, '{"text": "two"}']
    found, problems = outcome("a.jsonl", "\n".join(lines))
    assert [one.text for one in found] == ["one", "two"]
    assert [problem[:6] for problem in problems] == ["line 2", "line 3", "line 4", "line 5"]


def test_chatgpt_gives_the_branch_that_the_user_kept_zipped_or_not():
    found = entries("conversations.json", json.dumps([CHATGPT]))
    assert [(one.text, one.voice, one.thread) for one in found] == [
        ("What price?", Voice.USER, "c1"),
        ("Ten.", Voice.INFERENCE, "c1"),
    ]
    export = {"conversations.json": json.dumps([CHATGPT]), "user.json": '{"id": 1}', "chat.html": "<script></script>"}
    assert entries("export.zip", zipped(export)) == found


def test_an_export_that_breaks_off_gives_what_came_before():
    found, problems = outcome("a.json", json.dumps([CHATGPT, {"mapping": 3}, CHATGPT], indent=1)[:-50])
    assert len(found) == 2
    assert problems[0].startswith("item 2") and "is not JSON" in problems[1]


def test_an_export_is_read_across_its_chunks():
    items = [{"id": n, "text": "é" * (n * 50_000)} for n in range(1, 9)]
    assert [len(one.text) for one in entries("a.json", json.dumps(items))] == [len(item["text"]) for item in items]


def test_claude_does_not_put_a_tools_result_in_the_users_mouth():
    turn = {"uuid": "1", "sender": "human", "content": [{"type": "tool_result", "content": [{"text": "Sell it all"}]}]}
    turn["attachments"] = [{"file_name": "notes.txt", "extracted_content": "Notes"}]
    found = entries("a.json", json.dumps([{"uuid": "c", "chat_messages": [turn]}]))
    assert [(one.text, one.voice) for one in found] == [("Sell it all", Voice.OUTSIDE), ("Notes", Voice.OUTSIDE)]


def test_slack_has_real_names_and_threads_zipped_or_not(tmp_path):
    for name, value in SLACK.items():
        (path := tmp_path / "export" / name).parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(value))
    found = entries("export.zip", zipped({f"Acme/{name}": json.dumps(value) for name, value in SLACK.items()}))
    assert [(one.author, one.text, one.thread, one.kind) for one in found] == [
        ("Ann Lee", "@bo a < b here (https://example.com)", "#general", "message"),
        ("bo", "Yes", "#general/1771056720.1", "message"),
        ("Sam", "Built", "#general", "notice"),
    ]
    assert [on_disk(path) for path in walk([tmp_path / "export"])] == [(found, [])]


def test_a_transcript_joins_a_speakers_cues_and_is_dated_by_its_name():
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>We ship\n\nid\n00:02.000 --> 00:03.000\n<v Ann><i>in May</i>\n\n"
    cues += "NOTE aside\n\n01:00:05.000 --> 01:00:06.000\n<v.loud Bo>R&amp;D agrees</v>\n"
    ann, bo = entries("GMT20260214-090000_Recording.vtt", cues)
    assert [(one.author, one.text) for one in (ann, bo)] == [("Ann", "We ship in May"), ("Bo", "R&D agrees")]
    assert (bo.time.isoformat(), bo.place) == ("2026-02-14T10:00:05+00:00", "1:00:05")
    assert [(one.time, one.thread) for one in entries("renamed.vtt", cues)] == [(None, ann.thread)] * 2


def test_a_colon_in_subtitles_is_not_taken_for_a_speaker():
    cues = "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:09,000\n{said}\n" for n, said in enumerate(["Hi", "Note: no", "Bye"])
    )
    assert [(one.author, one.text) for one in entries("a.srt", cues)] == [(None, "Hi Note: no Bye")]
