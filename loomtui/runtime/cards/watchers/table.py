"""Every watcher. To add a type of card, write a function that yields its proposals, and list it here."""

from loomtui.runtime.cards.watchers.watcher import Watcher

WATCHERS: tuple[Watcher, ...] = ()
