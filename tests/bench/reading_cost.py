"""What 100 short mails cost in a background model's calls and input tokens, drafts included.

The model is scripted. It finds a request in every other mail, so the known claims grow as they would in use. Tokens are
counted with OpenAI's cl100k tokenizer, over each request's messages and schema.
"""

import asyncio
import json
import os
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from loomtui.domain.records import Entry, Mail
from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from tests.bench.figures import show
from tests.support.model import ScriptedModel
from tests.support.readings import act, reading, shown

TEXT = """Hi Sam,

Thanks for the call about order {n}. We went through the figures with the warehouse yesterday and they look fine, though
the pallets will now come from the northern depot. Could you confirm the delivery address for order {n} by Friday?

Best wishes,
Buyer {person}"""


def answer(request):
    if "readings" not in json.dumps(request["response_format"]):
        return {"text": "Yes, it is the usual address.", "evidence": []}
    readings = []
    for record in shown(request, "r"):
        quote = record["text"][record["text"].index("confirm") :].partition(" by")[0]
        asks = [act("asks", quote, text=quote, by="me")] if int(record["id"][1:]) % 2 else []
        readings.append(reading(record["id"], *asks, needs="reply" if asks else "nothing"))
    return {"readings": readings}


def mail(n, now):
    return Entry(
        text=TEXT.format(n=n, person=n % 30),
        kind="mail",
        thread=str(n),
        author=f"Buyer {n % 30}",
        title=f"Order {n}",
        time=now - timedelta(hours=100 - n),
        mail=Mail(sender=f"buyer{n % 30}@example.org", to=("sam@example.com",), message_id=f"<{n}@example.org>"),
    )


async def measure(model, home):
    settings = Settings(Paths.under(home))
    settings.update({"me": {"name": "Sam", "addresses": ["sam@example.com"], "timezone": "UTC"}})
    settings.update({"model": {"name": model.name, "api_base": model.url, "context_window": 128_000}})
    settings.clock.set(datetime.fromisoformat("2026-03-02T09:00"))
    async with Loom.open(settings) as loom:
        await loom.memory.intake.add("inbox", [mail(n, settings.clock.now()) for n in range(100)])
        estimate = await loom.memory.curation.estimate()
        for _ in range(2):
            assert not (await loom.loop.tick()).problems
        return estimate


def main():
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    from litellm import encode

    model = ScriptedModel().start().respond_with(answer)
    with tempfile.TemporaryDirectory() as folder:
        estimate = asyncio.run(measure(model, Path(folder)))
    model.stop()
    sent = [model.prompt(n) + json.dumps(request["response_format"]) for n, request in enumerate(model.requests)]
    tokens = sum(len(encode(model="gpt-4", text=text)) for text in sent)
    show("100 mails: calls", str(len(sent)), f"estimated {estimate.calls} for reading", "at most 15", len(sent) <= 15)
    estimated = f"estimated {estimate.tokens:,} in and out for reading"
    show("100 mails: input tokens", f"{tokens:,}", estimated, "at most 50,000", tokens <= 50_000)
