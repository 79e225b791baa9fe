"""What the commands that need the store to themselves share."""

import sys

import click

from loomtui.cli.frame import terminal_prompt
from loomtui.settings.settings import Settings
from loomtui.store.custody import Custody
from loomtui.store.keys import run_key_command


def custody(settings: Settings) -> Custody:
    def new_passphrase() -> str:
        if settings.config.store.key_command:
            return run_key_command(settings.config.store.key_command)
        if terminal_prompt():
            return str(click.prompt("New passphrase", hide_input=True, confirmation_prompt=True, err=True))
        return sys.stdin.readline().rstrip("\r\n")

    return Custody(settings, terminal_prompt(), new_passphrase)
