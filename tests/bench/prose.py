"""Seeded, fictional text: sentence frames filled from a trade's words, a thread's own words and a Zipf vocabulary."""

import random
from collections.abc import Sequence
from itertools import accumulate

TRADES = [
    trade.split()
    for trade in (
        "invoice budget payment refund forecast tax payroll receipt audit loan discount margin",
        "server database deploy outage backup cache latency migration bug patch cluster alert",
        "contract clause lawyer licence signature liability dispute renewal patent court terms notice",
        "flight hotel visa train luggage airport booking ticket passport taxi ferry itinerary",
        "candidate interview offer salary reference vacancy recruiter onboarding promotion team review training",
        "campaign newsletter audience launch brand slogan advert survey poster podcast webinar press",
        "garden tomato seed compost fence hedge orchard weed greenhouse harvest soil pond",
        "doctor clinic prescription knee vaccine therapy allergy scan diet sleep dentist insurance",
        "kitchen roof plumber boiler tile paint window mortgage landlord rent wiring floor",
        "school teacher homework exam lesson library essay tutor grade lecture thesis course",
        "recipe dinner oven bread soup cheese restaurant menu spice dessert coffee market",
        "guitar concert rehearsal album choir piano melody studio drummer stage lyrics festival",
        "match coach marathon league goalkeeper bicycle pool gym trophy referee season injury",
        "warehouse shipment supplier pallet customs stock courier container order delivery parcel freight",
        "experiment sample microscope dataset hypothesis grant laboratory paper protein sensor result trial",
        "customer complaint feedback subscription demo pricing churn account feature pilot upgrade support",
        "wedding birthday cousin gift party grandmother holiday guest cake invitation baby anniversary",
        "engine tyre garage battery brake mechanic fuel parking motorway van gearbox permit",
        "logo sketch prototype font layout colour icon photograph gallery canvas print exhibition",
        "council election petition volunteer charity donation neighbour mayor committee vote park bridge",
    )
]
_FIRST = "Ana Ben Chen Dana Emil Farah Goran Hana Ivo Jun Kemi Luis Mira Noor Omar Pia Ravi Sara Tomas Uma"
_LAST = "Silva Okafor Wei Roth Berg Aziz Ilic Sato Novak Haddad Moreau Kaplan Lund Mensah Duarte"
PEOPLE = [f"{first} {last}" for last in _LAST.split() for first in _FIRST.split()]
# t: a word of the trade; s: one of the thread's own; z: any word; p: a person; d: a day; n: a number; v, a: see below.
_FRAMES = """\
Can you {v} the {t} for the {s} {t} by {d}?
I think the {s} {t} is too {a} for {z} {z}.
{p} said that the {t} was {a} because of the {z} {s}.
We {v} the {t} on {d}, then the {s} {z}.
The {t} and the {t} both depend on {s} {z}.
Not sure about {z}, but the {s} {t} looks {a}.
Thanks, I will {v} the {z} {t} with {p}.
There are {n} {z} {z} in the {s} {t} now.
Why is the {t} for {s} still {a}?
If the {z} {t} is {a}, we should {v} the {s}.
My {t} from {z} {z} came back {a}.
Please do not {v} the {s} {t} before {d}.
It was a {a} {t}, mostly {z} and {z}.
Has anyone heard from {p} about the {s} {t}?
Last time the {z} {t} cost {n} and the {t} was {a}.
Good news: {s} {z} has a {a} {t}.
Let us {v} it after the {t}, once {z} is {a}.
{p} wants to {v} our {t} at the {s} {z}.
That {t} reminds me of {z} {z} {z}.
Sorry, I forgot to {v} your {s} {t}.
How {a} is a {z} {t} compared with {s}?
They moved the {t} to {d} and added {z} {z}.
No {t} yet, only a {a} {z} from {s}.
Our plan is to {v} {n} {z} and {v} the {t}.""".splitlines()
_VERBS = (
    "check send cancel move fix review book finish share order replace discuss approve prepare measure "
    "compare update return explain test sell borrow clean record postpone confirm choose split"
)
_ADJECTIVES = (
    "late expensive ready broken small urgent slow lovely unclear cheap risky quiet new wrong simple "
    "heavy popular missing safe strange early useful crowded fragile"
)
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday tomorrow tonight noon"
_LISTS = {"v": _VERBS.split(), "a": _ADJECTIVES.split(), "d": _DAYS.split()}


class Subject:
    """What one thread is about, and who talks in it."""

    def __init__(self, chance: random.Random, vocabulary: Sequence[str]) -> None:
        self.trade = chance.choice(TRADES)
        self.words = chance.sample(vocabulary, 4)
        self.people = [PEOPLE[int(len(PEOPLE) * chance.random() ** 3)] for _ in range(3)]
        self.title = f"{self.words[0].title()} {chance.choice(self.trade)}"


class Writer:
    """`vocabulary` is in order of frequency."""

    def __init__(self, seed: int, vocabulary: Sequence[str]) -> None:
        self.chance = random.Random(seed)
        self._vocabulary = vocabulary
        self._zipf = list(accumulate(1 / (rank + 20) for rank in range(len(vocabulary))))

    def subject(self) -> Subject:
        return Subject(self.chance, self._vocabulary)

    def sentence(self, subject: Subject) -> str:
        first, *rest = self.chance.choice(_FRAMES).split("{")
        return first + "".join(self._word(part[0], subject) + part[2:] for part in rest)

    def text(self, subject: Subject, sentences: int) -> str:
        return " ".join(self.sentence(subject) for _ in range(sentences))

    def _word(self, slot: str, subject: Subject) -> str:
        if slot == "z":
            return self.chance.choices(self._vocabulary, cum_weights=self._zipf)[0]
        if slot == "n":
            return str(int(10 ** (3 * self.chance.random())) + 1)
        if slot == "p":
            return self.chance.choice(subject.people).split()[0]
        return self.chance.choice(subject.trade if slot == "t" else subject.words if slot == "s" else _LISTS[slot])
