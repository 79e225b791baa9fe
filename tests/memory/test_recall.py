import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomtui.domain.claims import Quote
from loomtui.domain.records import Entry, Layer, Voice
from loomtui.loom import Loom
from loomtui.memory.recall.excerpts import excerpt
from loomtui.store import index, records
from tests.support.embedding import use_local_model
from tests.support.talk import at, found, say, state

OTHER_THINGS = (
    "The printer on the second floor is out of toner.",
    "Lunch is at the Thai place today.",
    "Please review the pull request for the login page.",
    "Our flight to Lisbon was delayed by two hours.",
    "The quarterly tax return has been filed.",
)


@pytest.fixture(params=["keywords", "hybrid"])
async def either(request, loom):
    """A store with some other things in it, searched with and without vectors."""
    if request.param == "hybrid":
        await use_local_model(loom)
    for text in OTHER_THINGS:
        await say(loom, text, "2025-11-03T09:00", "Ola")
    await loom.memory.vectors.fill()
    return loom


async def test_all_layers_are_searched_and_each_filter_narrows(either):
    loom = either
    mail = await say(loom, "The budget is tight.", "2026-01-10T09:00", "José Núñez", kind="mail", source="mail:work")
    note = await say(loom, "Notes on the budget.", "2026-02-10T09:00", None, layer=Layer.KNOWLEDGE, kind="passage")
    claim = (await state(loom, "Keep the budget under 5,000", "2026-02-20", kind="constraint")).id
    assert set(await found(loom, "budget")) == {mail, note, claim}
    assert await found(loom, "budget", layers=["knowledge"]) == [note]
    assert await found(loom, "budget", kind="constraint") == [claim]
    assert await found(loom, "budget", author="nunez") == [mail]
    assert await found(loom, "budget", source="mail:") == [mail]
    assert await found(loom, "budget", since=at(loom, "2026-02-01"), until=at(loom, "2026-02-15")) == [note]
    assert await found(loom, "budget", as_of=at(loom, "2026-01-15")) == [mail]
    assert len(await found(loom, "budget", 2)) == 2 and await found(loom, "budget", 0) == []


async def test_a_narrow_filter_finds_what_hundreds_outrank(loom):
    await loom.memory.intake.add("talk", [Entry(text=f"budget budget {n}", author="Ola") for n in range(600)])
    rare = await say(loom, "A long aside that only touches on the budget in passing.")
    assert await found(loom, "budget", author="Dana") == [rare]
    assert len(await found(loom, "budget", 500)) == 500


@pytest.mark.parametrize("query", ["photosynthesis in deep sea algae", "How do I tune a banjo?", "zzyzx", "量子力学"])
async def test_an_unrelated_query_finds_nothing(either, query):
    await say(either, "明天下午开会讨论预算")
    assert await found(either, query) == []


async def test_meaning_finds_what_shares_no_word(loom):
    await use_local_model(loom)
    car = await say(loom, "My car broke down on the motorway.")
    await say(loom, OTHER_THINGS[0])
    assert await found(loom, "vehicle trouble") == [car]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Réunion au café de Zürich", "reunion zurich"),
        ("Resume of the naive approach", "résumé naïve"),
        ("Łódź, Tromsø und die Hauptstraße", "lodz"),
        ("Am Ende der Hauptstrasse", "Hauptstraße"),
        ("明天下午三点开会讨论预算问题", "预算"),
        ("产品发布会改到四月九日举行", "发布会是什么时候？"),
        ("来週の会議は東京で行われます", "会議はどこですか"),
        ("新しいプロジェクトの締め切りは金曜日です", "ﾌﾟﾛｼﾞｪｸﾄ"),
        ("Встреча перенесена на пятницу", "встреча"),
        ("I bought a tandem", "what did I buy"),
        ("The Kubernetes cluster is up", "kuber"),
        ("Invoice INV-1042 is overdue", "INV-1042"),
    ],
)
async def test_words_are_found_in_any_script_and_form(either, text, query):
    await say(either, "今日は天気がいいですね 我喜欢吃苹果")
    wanted = await say(either, text)
    assert (await found(either, query))[0] == wanted


async def test_a_named_author_comes_first_but_others_are_not_hidden(either):
    dana = await say(either, "The pricing should go up.", "2026-02-01T10:00", "Dana Roth")
    ben = await say(either, "The pricing should go down.", "2026-02-02T10:00", "Benjamin")
    assert await found(either, "What did Dana say about pricing?") == [dana, ben]
    assert await found(either, "what does Ben think of the pricing") == [ben, dana]


@pytest.mark.parametrize(
    ("name", "other", "text", "query"),
    [
        ("王小明", "李华", "预算{}万", "王小明关于预算说了什么"),
        ("田中太郎", "鈴木一郎", "予算は{}万円です", "田中さんは予算について何と言いましたか"),
        ("Łukasz Nowak", "Anna Lis", "The budget is {}", "What did Lukasz say about the budget?"),
    ],
)
async def test_an_author_is_named_in_any_script(loom, name, other, text, query):
    wanted = await say(loom, text.format(30), "2026-02-01T10:00", name)
    await say(loom, text.format(50), "2026-02-02T10:00", other)
    assert (await found(loom, query))[0] == wanted


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("last Wednesday", "2026-02-25"),
        ("yesterday", "2026-03-01"),
        ("in October", "2025-10-14"),
        ("on 14.10.2025", "2025-10-14"),
        ("on 12/24/2025", "2025-12-24"),
        ("on 2026-01-05", "2026-01-05"),
    ],
)
async def test_a_named_date_picks_its_message(either, when, day):
    days = ("2024-10-14", "2025-10-14", "2025-12-24", "2026-01-05", "2026-02-25", "2026-03-01")
    ids = {day: await say(either, "Went running by the river.", f"{day}T10:00") for day in days}
    assert (await found(either, f"running {when}"))[0] == ids[day]
    assert (await found(either, f"what happened {when}?"))[0] == ids[day]


async def test_an_answer_is_found_by_its_question(either):
    await say(either, "Which venue did you book for the workshop?", "2026-02-20T10:00", "Sam", thread="t")
    answer = await say(either, "The old Riverside Hall, for 40 people.", "2026-02-20T10:01", thread="t")
    thanks = await say(either, "Thanks!", "2026-02-20T10:02", "Sam", thread="t")
    hits = await found(either, "workshop venue")
    assert answer in hits and thanks not in hits


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("The launch date is 12 March.", "The launch date is 9 April.", "launch date"),
        ("I work at Acme as an engineer.", "I work at Globex now.", "where do I work"),
        ("The wifi password is heron.", "The wifi password is otter.", "What is the wifi password?"),
        ("The budget is 5,000 euros.", "Update after the call: budget raised to 8,000 euros.", "budget"),
    ],
)
async def test_the_later_value_ranks_first_whichever_arrived_first(either, old, new, query):
    later = await say(either, new, "2025-06-01T10:00")
    earlier = await say(either, old, "2025-01-01T10:00")
    await either.memory.retention.pin(earlier)
    assert await found(either, query, 2) == [later, earlier]
    assert await found(either, query, 1) == [later]


async def test_a_later_message_on_another_thing_does_not_jump_ahead(either):
    asked = await say(either, "Invoice 1042 is paid.", "2025-01-01T10:00")
    await say(either, "Invoice 1043 is paid.", "2026-02-01T10:00")
    assert (await found(either, "is invoice 1042 paid"))[0] == asked


async def test_one_outdated_line_does_not_spoil_the_rest_of_a_note(loom, tmp_path):
    (path := tmp_path / "2026-01-05.md").write_text(
        "# Monday\n\n- Decision (launch/date): 12 March\n- Decision: Use Postgres\n- The door code is 4711\n"
    )
    await loom.memory.intake.files([path], mine=True)
    await loom.memory.curation.from_structure()
    await state(loom, "Launch on 9 April", about="launch/date")
    await loom.memory.claims.revoke((await found(loom, "Postgres", layers=["interpretation"]))[0])

    assert (await loom.memory.recall.search("door code"))[0].layer is Layer.KNOWLEDGE
    context = (await loom.context.build("What is the door code?")).text
    assert "4711" in context and "12 March" not in context and "Postgres" not in context
    for question in ("launch date", "Postgres"):
        context = (await loom.context.build(question)).text
        assert "9 April" in context and "12 March" not in context and "Postgres" not in context


async def test_what_was_superseded_is_outdated_and_points_to_what_holds(either):
    loom, text = either, "We launch on 12 March"
    record = await say(loom, text, "2026-01-05T10:00", "Sam")
    first = await state(loom, text, "2026-01-05", about="launch/date", sources=(Quote(record, text),))
    await state(loom, "Going live on 2 April", "2026-02-01", about="launch/date")
    last = await state(loom, "Shipping on 9 April", "2026-02-10", about="launch/date")
    hits = await loom.memory.recall.search("12 March launch")
    assert hits[0].id == last.id and not hits[0].outdated
    assert {hit.id: hit.replaced_by for hit in hits if hit.outdated}.items() >= {
        record: last.id,
        first.id: last.id,
    }.items()
    then = await loom.memory.recall.search("launch", as_of=at(loom, "2026-01-20"))
    assert {(hit.id, hit.outdated) for hit in then} == {(record, False), (first.id, False)}


async def test_a_revoked_claim_stays_out(either):
    claim = await state(either, "Hire a designer")
    await either.memory.claims.revoke(claim.id)
    assert await found(either, "hire a designer") == []


async def test_local_only_material_is_kept_from_a_remote_reader(loom):
    secret = await say(loom, "My salary is 70k", author="Sam", source="diary")
    claim = await state(loom, "Salary: 70k", sources=(Quote(secret, "70k"),))
    public = await say(loom, "Salary bands are published")
    await loom.memory.intake.set_local_only("diary", True)
    assert await found(loom, "salary", remote=True) == [public]
    assert set(await found(loom, "salary")) == {secret, claim.id, public}


async def test_a_models_retelling_ranks_below_the_original(either):
    original = await say(either, "The venue is Riverside Hall.", "2026-02-01T10:00")
    await say(either, "The venue is Riverside Hall, it seems.", author="model", kind="turn", voice=Voice.INFERENCE)
    assert (await found(either, "venue"))[0] == original


async def test_another_processs_writes_are_seen(loom, settings, gateway):
    await use_local_model(loom)
    first = await say(loom, "My car broke down.")
    assert await found(loom, "vehicle trouble") == [first]
    async with Loom.open(settings, gateway=gateway) as other:
        second = await say(other, "The van's engine failed.")
        await other.memory.vectors.fill()
        await other.store.write(records.delete, [first])
    assert await found(loom, "vehicle trouble") == [second]


async def test_a_reader_that_fell_behind_the_log_starts_afresh(loom):
    await say(loom, "first heron")
    await found(loom, "heron")
    await say(loom, "second heron")
    await loom.store.write(index.rebuild)
    await loom.store.write(lambda db: db.run("DELETE FROM item_changes WHERE id < (SELECT max(id) FROM item_changes)"))
    assert len(await found(loom, "heron")) == 2


SYNTAX = ['"', "'", "*", "(", ")", "^", ":", "-", "+", "NEAR(", "AND", "OR", "NOT", "text:", "{", "\\", "\0", "\ud800"]
DATES = [
    "31 February",
    "99/99/9999",
    "2024-02-29",
    "29 Feb",
    "999 years ago",
    "last",
    "in",
    "May",
    "0月",
    "_",
    "预",
    "Dana",
]


async def test_no_query_is_syntax(loom):
    wanted = await say(loom, "NOT this AND that, near the text")
    queries = []
    given(st.lists(st.sampled_from([*SYNTAX, *DATES, " ", " "]) | st.text(), max_size=12))(
        lambda parts: queries.append(parts)
    )()
    for query in [*map("".join, queries), *map(" ".join, queries), *SYNTAX, *DATES, "near " * 500_000]:
        assert await found(loom, query, touch=False) in ([], [wanted])
    assert await found(loom, 'NOT "text:* (near') == [wanted]


def test_an_excerpt_shows_where_the_words_are():
    text = "Filler words. " * 200 + "The \x1b[31mcontract ends in June. " + "More. " * 200
    shown = excerpt(text, "when does the contract end", 80)
    assert "contract ends in June" in shown and len(shown) <= 80 and shown.isprintable()


ROUTINE = "The van was serviced and the shelves were counted, as they are each week. " * 40


async def test_a_long_text_is_found_by_a_late_passage_and_shows_it(loom):
    await use_local_model(loom)
    long = await say(
        loom, f"{ROUTINE}\n\n{'Our landlord is raising the rent in June. ' * 8}\n\n{ROUTINE}", "2026-02-01"
    )
    await say(loom, ROUTINE, "2026-02-20")
    await loom.memory.vectors.fill()
    hit = (await loom.memory.recall.search("will the lease cost more"))[0]
    assert hit.id == long and "raising the rent" in hit.passage[:700] and len(hit.passage) < len(hit.text) / 4
    await loom.memory.eraser.forget(long)
    assert long not in await found(loom, "will the lease cost more")


async def test_a_passage_is_chosen_by_its_words_even_beyond_what_is_embedded(either):
    await say(either, f"{ROUTINE * 20}The code is PLUM42.", "2026-02-01")
    assert (await either.memory.recall.search("PLUM42"))[0].passage.endswith("The code is PLUM42.")
    assert "The code is PLUM42." in (await either.runtime.context.build("PLUM42")).text


async def test_what_i_promised_someone_is_what_i_wrote_to_them(either):
    await say(either, "I promise the questionnaire is short. Could you fill it in?", "2026-02-02T09:00", "Dan Wu")
    mine = await say(either, "Great, Dan. I'll send you the answers on Friday.", "2026-02-02T10:00", "Sam")
    await say(either, "I'll bring the cake, Bea.", "2026-02-12T10:00", "Sam")
    assert (await found(either, "What did I promise Dan?"))[0] == mine


async def test_in_a_long_meeting_the_discussion_comes_before_stray_mentions(loom):
    turns = ["Let us go on to the next of the points."] * 200
    for stray in (10, 40, 70, 190):
        turns[stray] = "The battery is for later on, I would say, and not for this part of it."
    turns[120:125] = [f"A battery of size {size} would surely fit into the case that we have." for size in range(5)]
    said = [Entry(text=text, source_id=str(at), thread="m", author=f"P{at % 3}") for at, text in enumerate(turns)]
    await loom.memory.intake.add("meeting", said)
    turns_found = [int(hit.source_id) for hit in await loom.memory.recall.search("battery", 6)]
    assert set(turns_found[1:]) <= set(range(118, 127))
