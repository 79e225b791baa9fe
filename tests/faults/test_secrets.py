"""An API key, a password and the store's key appear nowhere but where they are used."""

import logging

from loomtui.cli.frame import plain_failures
from loomtui.cli.output import Output
from loomtui.domain.actions import Level
from loomtui.loom import Loom
from loomtui.store.keys import recovery_key
from tests.faults.stores import files_in
from tests.support.chat import ask, write_build
from tests.support.mail_servers import PASSWORD, SmtpServer, write_certificate
from tests.support.model import Answer

API_KEY = "unguessable-api-key"


async def test_after_use_no_secret_is_in_a_log_an_export_or_the_inspector(
    settings, gateway, model, run, home, tmp_path
):
    settings.update({"model.key_name": "MY_KEY"})
    for folder in ("cur", "new"):
        (home / "mail" / folder).mkdir(parents=True)
    smtp = SmtpServer(certificate := write_certificate(tmp_path))
    account = {"maildir": str(home / "mail"), "smtp": f"smtp://127.0.0.1:{smtp.port}", "ca_file": str(certificate)}
    try:
        async with Loom.open(settings, gateway=gateway) as loom:
            await loom.secrets.set("MY_KEY", API_KEY)
            await loom.connectors.add("work", {"kind": "mail", **account}, PASSWORD)
            await loom.connectors.set_trust("work", Level.ASK)
            smtp.fault = "refuse"
            write_build(loom, "import os", "print(dict(os.environ), vars(ctx))", "ctx.slot('a', ctx.model.ask('Hm'))")
            model.say("Fine").say("Fine").respond_with(lambda _: Answer(f"Bad request with {API_KEY}", status=400))
            replies = [await ask(loom, "Pay the invoice on Friday.", strategy="mine") for _ in range(2)]
            card = await loom.guest("coder").propose("Hi", "Why not", mail_to=["ana@example.com"], draft="Hello")
            shown = [replies, await loom.cards.approve(card.id), await loom.loop.tick()]
            shown += [await loom.chat.trace(reply.id) for reply in replies]
            shown += [check async for check in loom.doctor.checks()]
            old_key = loom.store.key.secret
    finally:
        smtp.stop()
    assert API_KEY in model.headers[-1]["Authorization"]
    assert "Bad request with" in str(shown) and "refused the mail" in str(shown)

    token = run("token", "create", "script").out.strip()
    for command in (
        "key rotate",
        "export",
        "audit list -n 500 --json",
        "connect list --json",
        "secret list",
        "token list",
    ):
        shown.append(run(*command.split()))
    key = (home / "loom.key").read_text().strip()
    shown += [content for path, content in files_in(home).items() if path.name != "loom.key"]
    for secret in (API_KEY, PASSWORD, token, key, old_key.hex(), recovery_key(old_key)):
        assert secret not in str(shown)


def test_a_command_that_meets_a_bug_says_where_and_nothing_private(run):
    ended = run("state", "--json", bug=("loomtui.memory.ledger:Ledger.state", API_KEY), status=1)
    assert "state.py" in ended.err and "stopped on a bug (RuntimeError)" in ended.json["error"]
    assert API_KEY not in ended.out + ended.err


def test_what_a_library_logs_is_not_quoted(capsys, monkeypatch):
    monkeypatch.setattr(logging, "lastResort", None)
    library = logging.Logger("library")
    with plain_failures(Output(as_json=False)):
        library.warning("Odd header %s", API_KEY)
        library.error("Failed with %s", API_KEY, exc_info=ValueError(API_KEY))
    said = capsys.readouterr().err
    assert said.count("library reported an error") == 1 and "ValueError" in said and "unguessable" not in said
