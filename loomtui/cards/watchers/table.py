"""Every watcher. To add a type of card, write a function that yields its proposals, and list it here."""

from loomtui.cards.watchers import boxes, claims, doubts, guests, habits, mail, outside, owed
from loomtui.cards.watchers.watcher import Watcher
from loomtui.domain.cards import DOUBTS, MAIL

WATCHERS = (
    Watcher(MAIL, mail.replies, "it was answered, withdrawn or put away", on_tick=True, stock_drafts=True),
    Watcher("sent mail", owed.follow_ups, "the conversation moved on", on_tick=True, stock_drafts=True),
    Watcher("promises", owed.my_promises, "it is no longer due", on_tick=True),
    Watcher(DOUBTS, doubts.doubted, "it was reviewed"),
    Watcher("frontier", mail.silent_contacts, "its task no longer waits", stock_drafts=True),
    Watcher("calendar", outside.invitations, "it was answered, cancelled or is past", on_tick=True),
    Watcher("guests", guests.untold_guests, "the event is past or cancelled"),
    Watcher("connectors", outside.requests, "it no longer waits for you", on_tick=True),
    Watcher("disputes", claims.conflicts, "the dispute is settled"),
    Watcher(claims.HYPOTHESES, claims.doubted_hypotheses, "the hypothesis or its evidence changed", holds_others=True),
    Watcher("reviews", claims.reviews, "it was reviewed"),
    Watcher("checks", claims.topics_to_confirm, "it was ruled on, or replaced"),
    Watcher("proposals", claims.proposed, "it is no longer proposed"),
    Watcher("dates", claims.dates, "it is no longer open"),
    Watcher("boxes", boxes.open_boxes, "its box was ticked, or its task is open again"),
    Watcher("habits", habits.improvements, "the pattern no longer holds", on_tick=True),
)
