"""What set-up makes of an address. Nothing here connects to anything."""

import pytest

from loomtui.connectors import providers
from loomtui.connectors.fields import table_from
from loomtui.connectors.mail.options import Server
from loomtui.domain.errors import BadInput


@pytest.mark.parametrize(
    ("typed", "imap", "smtp", "advice"),
    [
        ({"user": "Sam@GMail.com"}, "imap.gmail.com:993", "smtp.gmail.com:587", "myaccount.google.com/apppasswords"),
        ({}, "imap.mail.me.com:993", "smtp.mail.me.com:587", "account.apple.com"),
        ({"user": "sam@example.com", "imap": "fastmail"}, "imap.fastmail.com:993", "smtp.fastmail.com:465", "app pass"),
        (
            {"user": "a@hotmail.com", "token_command": "x"},
            "outlook.office365.com:993",
            "smtp-mail.outlook.com:587",
            "oama",
        ),
    ],
)
def test_an_address_gives_the_servers_and_says_what_to_log_in_with(typed, imap, smtp, advice):
    table = table_from("mail", typed, ["sam@me.com"])
    assert (str(Server.at(table["imap"], "imap")), str(Server.at(table["smtp"], "smtp"))) == (imap, smtp)
    assert advice in providers.advice_for(table)


def test_a_server_that_was_typed_is_left_alone():
    assert table_from("mail", {"imap": "imap.gmail.com"}, ["sam@gmail.com"]) == {
        "kind": "mail",
        "imap": "imap.gmail.com",
    }
    assert table_from("calendar", {}, ["sam@icloud.com"]) == {"kind": "calendar"}


def test_a_calendar_is_found_from_its_address():
    assert table_from("calendar", {"user": "sam@icloud.com"})["url"] == "https://caldav.icloud.com/"


@pytest.mark.parametrize(
    ("kind", "typed", "words"),
    [
        ("mail", {"user": "sam@outlook.com"}, "oama access sam@outlook.com"),
        ("mail", {"user": "sam@example.com", "imap": "outlook.office365.com"}, "only OAuth"),
        ("mail", {"user": "sam@notgmail.com"}, "one of gmail, icloud"),
        ("calendar", {"user": "sam@gmail.com"}, "secret address"),
        ("calendar", {"user": "sam@example.com", "url": "microsoft"}, "ICS link"),
    ],
)
def test_what_cannot_work_is_said_before_a_password_is_asked_for(kind, typed, words):
    with pytest.raises(BadInput, match=words):
        table_from(kind, typed)
