"""Fits the classifiers that compare an open claim with later words."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from loomtui.memory.reading import features, pairs
from loomtui.memory.reading.pairs import Side
from training import examples, stories
from training.examples import Mail
from training.mail_models import Scored
from training.stories import Earlier

_COMMON_WORDS = 200
# Most of what is compared in use has nothing to do with the claim, so each pair is also mixed up this many times.
_MIXED_UP = 3
_NEIGHBOURS = 40  # It is mixed up with claims like its own, since all of one person's mail is from one trade.
_BOLDER_ON_WORDS = 1.2  # Words alone are seldom sure of a match, and would otherwise flag very little.
_QUIET_WEIGHT = 4.0  # Far more of real mail overturns nothing than in the stories.


def common_words(texts: Sequence[str]) -> list[int]:
    counts = Counter(word for text in texts for word in sorted(features.topic_words(text)))
    return sorted(features.hashed(word for word, _ in counts.most_common(_COMMON_WORDS)))


def texts() -> list[str]:
    """All that the fits below need a vector of."""
    found = [text for pair in examples.pairs("settles") for text in (pair.earlier, pair.later)]
    for story in stories.every():
        found += [line.text for note in story.notes for line in note if line.tag]
        for mail in (later.mail for later in story.mails):
            found += [*mail.texts, features.gist(mail.subject, mail.texts)]
    return found


class PairModels:
    def __init__(self, vectors: Mapping[str, np.ndarray], common: set[int]) -> None:
        """`vectors` is empty for words alone."""
        self._vectors, self._common = vectors, common

    def same_thing_owed(self, embedded: Mapping[str, np.ndarray]) -> np.ndarray:
        """Tells a commitment's own later words from a similar one's. Other heads say whether they settle at all."""
        chooser, labelled = random.Random(0), examples.pairs("settles")
        claims = sorted({pair.earlier for pair in labelled})
        matrix = np.stack([embedded[claim] for claim in claims])
        rows, answers = [], []
        for pair in (pair for pair in labelled if pair.yes):
            nearest = np.argsort(-(matrix @ embedded[pair.earlier]))[1 : _NEIGHBOURS + 1]
            others = [claims[at] for at in chooser.sample(nearest.tolist(), _MIXED_UP)]
            for earlier in (pair.earlier, *others):
                rows.append(pairs.describe(self._side(earlier), self._side(pair.later), self._common))
                answers.append(earlier == pair.earlier)
        for later in (later for story in stories.every() for later in story.mails if later.ties["settles"]):
            quote = next((line.text for line in later.mail.lines if set("DW") & set(line.labels)), None)
            others = [*later.ties["defers"], *later.untied("AP")][:_MIXED_UP]
            for earlier in (*later.ties["settles"], *others) if quote else ():
                rows.append(self._describe(earlier, self._side(quote, later.mail.subject)))
                answers.append(earlier in later.ties["settles"])
        return _fit("the same thing owed", rows, answers)

    def same_matter(self) -> np.ndarray:
        """Tells the decision that a mail overturns from the same person's other decisions."""
        rows, answers = [], []
        for later in (later for story in stories.every() for later in story.mails if later.ties["overturns"]):
            quote = next(line.text for line in later.mail.lines if "C" in line.labels)
            for earlier in (*later.ties["overturns"], *later.untied("S")):
                rows.append(self._describe(earlier, self._whole(quote, later.mail)))
                answers.append(earlier in later.ties["overturns"])
        return _fit("the same matter", rows, answers)

    def overturns(self, mails: Sequence[Scored], same_matter: np.ndarray) -> np.ndarray:
        """Each mail that may change something is held against every decision before it, as it is in use."""
        scores = {id(scored.mail): scored.sentences for scored in mails}
        rows, answers, weights = [], [], []
        for later in (later for story in stories.every() for later in story.mails if id(later.mail) in scores):
            mail = later.mail
            changes = {
                text: pairs.sign_of_change(heads) for text, heads in zip(mail.texts, scores[id(mail)], strict=True)
            }
            if not (leads := [text for text in changes if changes[text] > pairs.FAINTEST_SIGN]):
                continue
            for earlier in (*later.ties["overturns"], *later.ties["mentions"], *later.untied("S")):
                about = {text: same_matter @ self._describe(earlier, self._side(text, mail.subject)) for text in leads}
                quote = max(leads, key=lambda text: pairs.worth_quoting(about[text], changes[text]))
                whole = same_matter @ self._describe(earlier, self._whole(quote, mail))
                rows.append(pairs.case_for_change(of_words=about[quote], of_whole=whole, changes=changes[quote]))
                answers.append(earlier in later.ties["overturns"])
                weights.append(1.0 if later.ties["overturns"] else _QUIET_WEIGHT)
        fitted = _fit("it overturns", rows, answers, weights)
        fitted[0] += 0.0 if self._vectors else _BOLDER_ON_WORDS
        return fitted

    def _describe(self, earlier: Earlier, later: Side) -> np.ndarray:
        return pairs.describe(self._side(earlier.line.text, earlier.subject), later, self._common)

    def _side(self, text: str, setting: str = "") -> Side:
        return Side(text, self._vectors.get(text), setting)

    def _whole(self, quote: str, mail: Mail) -> Side:
        gist = self._vectors.get(features.gist(mail.subject, mail.texts))
        return Side(quote, self._vectors.get(quote), pairs.setting(mail.subject, mail.texts), gist)


def _fit(
    name: str, rows: Sequence[np.ndarray], answers: Sequence[bool], weights: Sequence[float] | None = None
) -> np.ndarray:
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(np.stack(rows), answers, weights)
    print(f"  {name:<19}{sum(answers):>6} of {len(answers):>5}   F1 {f1_score(answers, model.predict(rows)):.2f}")
    return model.coef_[0].astype(np.float32)
