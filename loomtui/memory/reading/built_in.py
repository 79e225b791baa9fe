"""The built-in reader's judgement: from the classifiers' scores, the headers and the history, to a reading.

The scores are log-odds, so each fact about the mail simply adds to them or takes away.
"""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from loomtui.domain import threads
from loomtui.domain.claims import Direction, Kind, Owed, Statement
from loomtui.domain.readings import Act, ActKind, Needs, Origin, Outcome, Reading
from loomtui.domain.records import Mail, Record, Voice
from loomtui.domain.text import folded, one_line
from loomtui.memory.curation.structure import marked_lines
from loomtui.memory.reading import deadlines, evidence, features, pairs
from loomtui.memory.reading.classifier import chance
from loomtui.memory.reading.scoring import Scored, Sentence
from loomtui.memory.reading.sentences import is_question
from loomtui.settings.sections.personal import MeConfig

_KNOWN, _WRITES_AGAIN, _GRAVE = 0.2, 0.5, 1.0
_A_PERSON = 0.6  # To miss their request costs more than to show a needless card.
_GRAVE_NEWS, _FOR_CLEAR_CHANGE = 0.5, 0.35  # The clearer the change, the less grave it need sound.
_SLIGHT_NOTICE = -1.0
_ONLY_COPIED, _NOT_ADDRESSED = -6.0, -2.0
_CLEAR = _TAUGHT_CLEARLY = 2.0
# The examples hold far more idle questions than real mail does, so that there are enough to learn from.
_QUESTION = 1.3
_SELLING = 0.5  # To pass over a real person costs more than to show a pitch.
_PROMISE = -0.8
_DECISION_IN_A_NOTE, _DECISION_IN_MAIL = -0.1, 1.2  # Mail is full of small answers that sound like decisions.
_DATED = 1.0  # A sentence that names a coming day is more likely a promise.
_LEAD = -2.2  # A weaker sign of a delivery or a change is kept too, since a claim that it fits can bear it out.
_MOST_OF_A_KIND, _MOST_IN_A_NOTE = 4, 20  # The notes of one meeting may hold many decisions.
_RULED_OUT = "It is like mail that you said was not for you."
_STAKES_STEPS = (0.55, 1.6, 2.25)  # A fitted level shrinks toward the middle, so the steps do too.
_MARKS_A_DECISION = re.compile(r"\bdeci(?:sion|ded)\b")
# "I can't until Friday" and "I can't today, but will tomorrow" do promise something.
_REFUSAL = re.compile(
    r"(?!.*\b(?:un)?till?\b|.*\b(?:before|will)\b|.*['’]ll\b).*\b(?:can['’]?t|cannot|unable to)\b", re.I
)
_SHORT_HEADING = re.compile(r"^#{1,6} +(\S+(?: \S+){0,3}) *$", re.MULTILINE)  # It names a topic, and decides nothing.
_EVERYONE = re.compile(r"\b(?:all|both|every(?:one|body)|team|folks|there|guys|again|zusammen|mrs?|ms|dr|prof)\b", re.I)


@dataclass(frozen=True, slots=True)
class History:
    """What is known of a mail beyond its own text."""

    known: bool = False  # the user has written to the sender, or works with them
    writes_again: bool = False  # the sender follows up their own mail, with no answer in between
    sold_before: float = 0.0  # how far the sender's other mail read as selling, in log-odds
    taught: float = 0.0  # what the user's rulings on similar mail add to the odds that it needs them
    recipient: str = ""  # the name of whom the user's own mail went to


def read(record: Record, scored: Scored, history: History, me: MeConfig) -> Reading:
    mail = record.mail
    marked = folded(" ".join(marked_lines(record)))
    unmarked = [sentence for sentence in scored.sentences if folded(sentence.text) not in marked]
    leads = _leads(record, unmarked)
    if _MARKS_A_DECISION.search(marked):  # Its writer has said exactly what changes.
        leads = [act for act in leads if act.kind is not ActKind.CHANGES]
    if record.voice is Voice.USER:
        owed = _recipient(mail, scored, history, me) if mail else None
        acts = [*_my_commitments(record, scored, unmarked, owed), *_decisions(record, unmarked), *leads]
        stakes, at_stake = _stakes(scored) if mail else (1, "")
        return Reading(record=record.id, acts=tuple(acts), why="You wrote it.", stakes=stakes, at_stake=at_stake)
    if mail is None or not mail.sender or me.owns(mail.sender):
        return Reading(
            record=record.id,
            acts=tuple(leads),
            why="It has your own address as its sender." if mail and mail.sender else "",
        )
    return _inbound(record, mail, scored, history, me, unmarked, leads)


def _inbound(
    record: Record,
    mail: Mail,
    scored: Scored,
    history: History,
    me: MeConfig,
    unmarked: list[Sentence],
    leads: list[Act],
) -> Reading:
    origin = _origin(record, mail, scored, history)
    if origin in (Origin.COLD, Origin.BULK):
        why = "It reads as a sales pitch from a stranger." if origin is Origin.COLD else "It is bulk mail."
        if history.taught <= -1 and not mail.bulk:
            why = _RULED_OUT
        return Reading(record=record.id, origin=origin, why=why, stakes=0)

    asking = {sentence.text: _asks_me(sentence, mail, scored, me) for sentence in scored.sentences}
    stakes, at_stake = _stakes(scored)
    odds = _need(scored, asking, origin) + history.taught
    odds += _KNOWN * history.known + _WRITES_AGAIN * history.writes_again + _GRAVE * (stakes == 3)
    odds += _A_PERSON if origin is Origin.PERSON else _SLIGHT_NOTICE * (stakes < 2)
    addressing = _addressing(mail, scored, me)
    if not any(sentence.names_me and sentence.scores["asks"] > 0 for sentence in scored.sentences):
        odds += addressing / (2 if origin is Origin.PERSON else 4)
    for_me = addressing > _ONLY_COPIED
    reading = Reading(record=record.id, stakes=stakes, at_stake=at_stake, origin=origin, for_me=for_me)
    owed = Owed(Direction.TO_ME, threads.sender_name(record), mail.sender)
    if origin is Origin.PERSON and _addressing(mail, scored, me) == 0:
        leads = [*_promises(record, unmarked, owed), *leads]
    if origin is Origin.PERSON and for_me and history.taught > -1 and (news := _grave_news(scored)):
        reading = replace(reading, stakes=3, at_stake=one_line(news, 160))
        if odds <= 0:
            return replace(reading, acts=tuple(leads), needs=Needs.ACTION, why=f"“{one_line(news, 300)}”")
    if odds <= 0 or not asking:
        return replace(reading, acts=tuple(leads), why=_why_not(reading, scored, leads, history))

    ask = _ask(record, scored, asking, replace(owed, direction=Direction.BY_ME), chance(odds))
    unanswerable = (origin is Origin.NOTICE and mail.bulk) or threads.is_unattended(mail.reply_to or mail.sender)
    elsewhere = scored.whole["action"] > 1 and not is_question(ask.quote)
    needs = Needs.ACTION if unanswerable or elsewhere or origin is Origin.NOTICE else Needs.REPLY
    return replace(reading, acts=(ask, *leads), needs=needs, why=f"“{one_line(ask.quote, 300)}”", for_me=True)


def _need(scored: Scored, asking: dict[str, float], origin: Origin) -> float:
    sentences = [sentence.scores for sentence in scored.sentences]
    if origin is Origin.NOTICE:
        return float(scored.weighing.notice_needs @ evidence.of_need(asking, sentences, scored.whole, notice=True))
    seen = evidence.of_need(_favouring_questions(asking), sentences, scored.whole, notice=False)
    return float(scored.weighing.person_needs @ seen)


def _favouring_questions(asking: dict[str, float]) -> dict[str, float]:
    return {text: odds + _QUESTION * is_question(text) for text, odds in asking.items()}


def _origin(record: Record, mail: Mail, scored: Scored, history: History) -> Origin:
    # "Not for me" may tip a doubtful mail, but it does not turn a person's letter into bulk.
    selling = scored.whole["selling"] + history.sold_before - max(history.taught, -1.0)
    notice = scored.whole["notice"]
    if mail.bulk or threads.is_unattended(mail.reply_to or mail.sender):
        return Origin.NOTICE if notice > max(selling, -2.0) or history.taught >= _TAUGHT_CLEARLY else Origin.BULK
    if history.known:
        return Origin.PERSON
    if selling > _SELLING and scored.whole["cold"] > 0:
        return Origin.COLD
    # Bulk mail is left out of the inbox, so a person's own address takes more to count as that.
    if selling > _SELLING + _CLEAR * _from_own_address(record, mail):
        return Origin.BULK
    return Origin.NOTICE if notice > 1 and not _from_own_address(record, mail) else Origin.PERSON


def _from_own_address(record: Record, mail: Mail) -> bool:
    """As in "Ann Lee <ann@…>" or "<a.lee@…>", and unlike "Acme Billing <billing@acme…>"."""
    words = re.findall(r"[^\W\d]{2,}", threads.sender_name(record).casefold())
    box, _, domain = mail.sender.partition("@")
    return len(words) in (2, 3) and words[0] not in domain and any(word in box for word in words)


def _addressing(mail: Mail, scored: Scored, me: MeConfig) -> float:
    """What the headers and the greeting take from the odds that a request in it is for the user."""
    first, greeted = threads.first_name(me.name).casefold(), scored.greeted or _bare_greeting(mail, scored)
    if first and first in re.findall(r"[\w-]+", greeted.casefold()):
        return 0.0
    if not any(map(me.owns, mail.to)):
        return _ONLY_COPIED if any(map(me.owns, mail.cc)) else _NOT_ADDRESSED
    greets_another = first and greeted and not _EVERYONE.search(greeted)
    return _ONLY_COPIED if greets_another and len(mail.to) > 1 else 0.0


def _bare_greeting(mail: Mail, scored: Scored) -> str:
    """A first line such as "Dan,". It could as well be "Colleagues," or "Sorry,", so it must name a recipient."""
    line = scored.sentences[0] if scored.sentences else None
    if line and line.text.endswith(",") and (line.names_me or _calls_on(line.text, [*mail.to, *mail.cc])):
        return line.text
    return ""


def _asks_me(sentence: Sentence, mail: Mail, scored: Scored, me: MeConfig) -> float:
    asks = sentence.scores["asks"]
    others = [address for address in (*mail.to, *mail.cc) if not me.owns(address)]
    if sentence.names_me:
        return asks
    if _calls_on(sentence.text, others):
        return min(asks, 0.0) + _ONLY_COPIED
    if addressing := _addressing(mail, scored, me):
        return min(asks, _CLEAR) + addressing
    return min(asks, -sentence.scores["others"]) if others else asks


def _calls_on(sentence: str, addresses: list[str]) -> str | None:
    """The address of the recipient whose name the sentence opens with, as in "Dan, can you"."""
    called = re.match(r"@?([^\W\d]{2,30}) ?(?:[,:–—-]|(?:can|could|would|will|please)\b)", sentence)
    name = called[1].casefold() if called else None
    return next((address for address in addresses if name in re.split(r"[._+-]", address.partition("@")[0])), None)


def _grave_news(scored: Scored) -> str | None:
    """Words that end something important, as a notice to quit does. They need the user even if they ask nothing."""
    for sentence in scored.sentences:
        grave, changes = sentence.scores["grave"], sentence.scores["changes"]
        if changes > 0 and grave + _FOR_CLEAR_CHANGE * min(changes, 2 * _CLEAR) > _GRAVE_NEWS:
            return sentence.text
    return None


def _why_not(reading: Reading, scored: Scored, acts: list[Act], history: History) -> str:
    if history.taught <= -1:
        return _RULED_OUT
    if not reading.for_me:
        return "It is addressed to someone else."
    if reading.origin is Origin.NOTICE:
        return "It is an automatic notice."
    if promise := next((act for act in acts if act.kind is ActKind.PROMISES), None):
        return f"It promises: “{one_line(promise.quote, 200)}”"
    if any(min(sentence.scores["asks"], sentence.scores["others"]) > 0 for sentence in scored.sentences):
        return "It asks someone else."
    return "It asks nothing of you."


def _ask(record: Record, scored: Scored, asking: dict[str, float], owed: Owed, confidence: float) -> Act:
    """All that one mail asks is one act, since one reply answers it."""
    asking = _favouring_questions(asking)
    bar = min(0.0, max(asking.values()))
    chosen = [sentence for sentence in scored.sentences if asking[sentence.text] >= bar][:_MOST_OF_A_KIND]
    # "Can you help?" is the clearest request, and the least telling.
    chosen.sort(key=lambda one: -min(asking[one.text], 3.0) - 0.5 * min(len(features.topic_words(one.text)), 4))
    quotes = tuple(sentence.text for sentence in chosen)
    due = _due(record, quotes, scored)
    chasing = any(sentence.scores["chases"] > 0 for sentence in scored.sentences)
    return Act(kind=ActKind.ASKS, quotes=quotes, confidence=confidence, owed=owed, due=due, chasing=chasing)


def _due(record: Record, quotes: tuple[str, ...], scored: Scored) -> datetime | None:
    """A limit in the request itself, then one elsewhere in the mail, then any date in the request.

    Failing those, what is asked in an important mail is needed no later than the only day that the mail names.
    """
    if record.time is None:
        return None
    own = [found for quote in quotes if (found := deadlines.find(quote, record.time))]
    rest = [sentence for sentence in scored.sentences if sentence.scores["promises"] < _PROMISE]
    dated = [(sentence, found) for sentence in rest if (found := deadlines.find(sentence.text, record.time))]
    around = [found.when for sentence, found in dated if found.firm or sentence.scores["grave"] > 0]
    only = [dated[0][1].when] if len(dated) == 1 and _stakes(scored)[0] >= 2 else []
    in_subject = deadlines.find(record.title or "", record.time) if threads.opens_thread(record) else None
    around += [in_subject.when] if in_subject and in_subject.firm else []
    firm = [found.when for found in own if found.firm]
    return min(firm or around or [found.when for found in own] or only, default=None)


def _promises(record: Record, sentences: list[Sentence], owed: Owed) -> list[Act]:
    acts = []
    for sentence in sentences:
        found = deadlines.find(sentence.text, record.time) if record.time else None
        score = sentence.scores["promises"] + _DATED * bool(found and found.firm)
        # "Pay today or we will stop the account" foretells something, but it is a demand.
        demands = sentence.scores["asks"] > max(0.0, sentence.scores["promises"]) or is_question(sentence.text)
        if score > _PROMISE and not demands and not _REFUSAL.match(sentence.text):
            due = found.when if found else None
            acts.append(
                Act(kind=ActKind.PROMISES, quotes=(sentence.text,), confidence=chance(score), owed=owed, due=due)
            )
    return _strongest(acts)


def _recipient(mail: Mail, scored: Scored, history: History, me: MeConfig) -> Owed | None:
    address = next((address for address in mail.to if not me.owns(address)), None)
    if address is None or mail.bulk or threads.is_unattended(address):
        return None
    greeted = "" if _EVERYONE.search(scored.greeted) or len(mail.to) > 1 else scored.greeted
    return Owed(Direction.BY_ME, history.recipient or greeted or address, address)


def _my_commitments(record: Record, scored: Scored, unmarked: list[Sentence], owed: Owed | None) -> list[Act]:
    if owed is None or record.mail is None:
        return []
    acts = _promises(record, unmarked, owed)
    asking = {sentence.text: sentence.scores["asks"] for sentence in scored.sentences}
    odds = _need(scored, asking, Origin.PERSON)
    if odds > 0 and asking:
        ask = _ask(record, scored, asking, replace(owed, direction=Direction.TO_ME), chance(odds))
        called = _calls_on(ask.quote, [*record.mail.to, *record.mail.cc])
        acts.append(
            replace(ask, owed=Owed(Direction.TO_ME, record.mail.name_of(called) or called, called))
            if called not in (None, owed.address) and called
            else ask
        )
    return acts


def _decisions(record: Record, sentences: list[Sentence]) -> list[Act]:
    """In chat, the user asks and thinks aloud, and has `/remember` for what should be kept."""
    acts, headings = [], _SHORT_HEADING.findall(record.text)
    for sentence in sentences if record.kind != "turn" else ():
        score, text = sentence.scores["decides"], sentence.text
        if (
            score > (_DECISION_IN_MAIL if record.mail else _DECISION_IN_A_NOTE)
            and not is_question(text)
            and text not in headings
            and len(features.topic_words(text)) >= 2
        ):
            statement = Statement(text=text, voice=Voice.USER, kind=Kind.DECISION, confidence=chance(score))
            acts.append(Act(kind=ActKind.STATES, quotes=(text,), confidence=chance(score), statement=statement))
    return _strongest(acts, _MOST_OF_A_KIND if record.mail else _MOST_IN_A_NOTE)


def _leads(record: Record, sentences: list[Sentence]) -> list[Act]:
    """Words that may settle or change something. What that is, if anything, is for `matching` to find."""
    delivering, withdrawing, changing = [], [], []
    attached = 1.5 * bool(record.mail and record.mail.attachments)
    for sentence in sentences:
        scores, quotes = sentence.scores, (sentence.text,)
        if (score := scores["delivers"] + attached) > _LEAD:
            delivering.append(Act(kind=ActKind.SETTLES, quotes=quotes, confidence=chance(score)))
        if (score := scores["withdraws"]) > _LEAD / 2:
            withdrawing.append(
                Act(kind=ActKind.SETTLES, quotes=quotes, confidence=chance(score), outcome=Outcome.WITHDRAWN)
            )
        if (score := pairs.sign_of_change(scores)) > pairs.FAINTEST_SIGN:
            changing.append(Act(kind=ActKind.CHANGES, quotes=quotes, confidence=chance(score)))
    return [*_strongest(delivering), *_strongest(withdrawing), *_strongest(changing)]


def _strongest(acts: list[Act], most: int = _MOST_OF_A_KIND) -> list[Act]:
    return sorted(acts, key=lambda act: -act.confidence)[:most]


def _stakes(scored: Scored) -> tuple[int, str]:
    """How much hangs on it, and the sentence that shows so."""
    gravest = max(scored.sentences, key=lambda sentence: sentence.scores["grave"], default=None)
    alarm = chance(gravest.scores["grave"]) if gravest else 0.0
    level = float(scored.weighing.stakes @ evidence.of_stakes([one.scores for one in scored.sentences], scored.whole))
    stakes = sum(level > step for step in _STAKES_STEPS)
    return stakes, one_line(gravest.text, 160) if gravest and stakes >= 2 and alarm > 0.35 else ""
