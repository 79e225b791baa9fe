"""Fits the last stage, which says from a mail's scores whether it needs the reader, and how much is at stake."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score

from loomtui.memory.reading import evidence
from loomtui.memory.reading.classifier import Scores
from training.examples import Mail

_REQUESTS_WEIGHT = 0.4


@dataclass(frozen=True)
class Scored:
    """A mail's scores from heads that have not seen it."""

    mail: Mail
    sentences: list[Scores]
    whole: Scores


def fit(mails: Sequence[Scored], requests: Sequence[Scored]) -> dict[str, np.ndarray]:
    """Each of the requests is taken as a mail of one sentence."""
    personal, notices, stakes = [], [], []
    for scored in mails:
        mail, whole = scored.mail, scored.whole
        # In use, the headers show when a request is put to someone else.
        sentences = {
            line.text: heads for line, heads in zip(mail.lines, scored.sentences, strict=True) if "O" not in line.labels
        }
        asking = {text: heads["asks"] for text, heads in sentences.items()}
        row = (
            evidence.of_need(asking, sentences.values(), whole, notice=mail.kind != "personal"),
            mail.needs != "nothing",
            1.0,
        )
        if mail.kind == "personal":
            personal.append(row)
        elif mail.kind != "cold":
            notices.append(row)
        if mail.kind not in ("cold", "bulk"):
            stakes.append((evidence.of_stakes(sentences.values(), whole), mail.stakes))
    for scored in requests:
        asking = {scored.mail.texts[0]: scored.sentences[0]["asks"]}
        seen = evidence.of_need(asking, scored.sentences, scored.whole, notice=False)
        personal.append((seen, scored.mail.needs != "nothing", _REQUESTS_WEIGHT))
    level = LinearRegression(fit_intercept=False).fit(*map(np.array, zip(*stakes, strict=True)))
    return {
        "person_needs": _odds("a person's mail needs", personal),
        "notice_needs": _odds("a notice needs", notices),
        "stakes": level.coef_.astype(np.float32),
    }


def _odds(name: str, examples: Sequence[tuple[np.ndarray, bool, float]]) -> np.ndarray:
    rows, answers, weights = map(np.array, zip(*examples, strict=True))
    model = LogisticRegression(C=1, fit_intercept=False, max_iter=1000).fit(rows, answers, sample_weight=weights)
    rows, answers = rows[weights == 1], answers[weights == 1]
    print(f"  {name:<22}{answers.sum():>3} of {len(answers):>5}   F1 {f1_score(answers, model.predict(rows)):.2f}")
    return model.coef_[0].astype(np.float32)
