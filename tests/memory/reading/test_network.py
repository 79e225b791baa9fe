"""The reader with the default embedding model, whose network it adapts."""

import shutil

import pytest

from loomtui.memory.reading import network
from tests.memory.reading.test_asking import reading_of
from tests.support.embedding import use_local_model
from tests.support.loop import advance, mail, say, tick

CHAT = "The weather has been kind to us, and the crew have finished the north field ahead of time."


@pytest.fixture(autouse=True)
async def embedded(loom):
    await use_local_model(loom)


async def test_the_weights_fit_the_model_that_is_downloaded(loom):
    assert network.fits(loom.models.embedder.default_files())


@pytest.mark.parametrize(
    "text",
    [
        "The van is loaded.\n\nThe driver cannot leave until he has your signature on the manifest.",
        "Everyone else has sent their menu choice. Yours is the only one still missing.",
    ],
)
async def test_a_request_needs_no_question_and_no_please(loom, text):
    assert (await reading_of(loom, text)).needs != "nothing"


@pytest.mark.parametrize(
    "text",
    [
        "Please find the invoice attached. Please let me know if you have any questions.",
        "The parcel left today. Let me know if you need anything else.",
        "The lease is filed.\n\nIf you are not the intended recipient, please notify us and destroy all copies.",
    ],
)
async def test_courtesies_and_footers_ask_nothing(loom, text):
    assert (await reading_of(loom, text)).needs == "nothing"


async def test_a_request_beyond_what_the_network_reads_is_found_by_its_words(loom):
    report = "\n\n".join(f"On day {day}: {CHAT}" for day in range(120))
    reading = await reading_of(loom, f"{report}\n\nCould you please send me the signed contract by Friday?")
    assert "signed contract" in reading.why


async def test_words_that_only_repeat_a_decision_raise_no_doubt(loom):
    claim = await say(loom, "The canteen closes at three from now on", kind="decision")
    advance(loom, days=1)
    await mail(loom, "The sign on the door now says that the canteen closes at three.", subject="Canteen")
    await tick(loom)
    assert (await loom.memory.claims.get(claim.id)).doubt is None


async def test_a_programs_footer_asks_nothing(loom):
    text = "Lee closed this ticket.\n\nReply to this message to add a comment, or view it in the tracker."
    assert (await reading_of(loom, text, sender="noreply@tracker.example", subject="[OPS-4] Disk")).needs == "nothing"


@pytest.mark.parametrize("damaged", ["network", "tokenizer"])
async def test_with_a_damaged_model_it_reads_by_words_alone(loom, tmp_path, monkeypatch, damaged):
    files = loom.models.embedder.default_files()
    folder = tmp_path / "hub/models--Xenova--all-MiniLM-L6-v2/snapshots/one"
    folder.mkdir(parents=True)
    for path in (files.network, files.tokenizer):
        shutil.copy(path, folder / path.name)
    (folder / getattr(files, damaged).name).write_bytes(b"cut short")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    async with loom.open(loom.settings) as other:
        assert other.models.embedder.default_files().network.parent == folder
        assert (await reading_of(other, "Can you confirm the price?")).needs == "reply"
