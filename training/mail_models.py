"""Fits the last stage, which says from a mail's scores whether it needs the reader, and how much is at stake."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score

from loomtui.memory.reading import evidence
from loomtui.memory.reading.classifier import Scores
from training.examples import Mail

_REQUESTS_WEIGHT = 0.15


def fit(
    mails: Sequence[Mail], requests: Sequence[tuple[str, bool]], scores: Mapping[str, Scores], wholes: Sequence[Scores]
) -> dict[str, np.ndarray]:
    """`wholes` holds the mails' scores, and then those of the requests, each taken as a mail of one sentence."""
    personal, notices, stakes = [], [], []
    for mail, whole in zip(mails, wholes, strict=False):
        # In use, the headers show when a request is put to someone else.
        sentences = {line.text: scores[line.text] for line in mail.lines if "O" not in line.labels}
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
    for (text, asks), whole in zip(requests, wholes[len(mails) :], strict=True):
        personal.append(
            (
                evidence.of_need({text: scores[text]["asks"]}, [scores[text]], whole, notice=False),
                asks,
                _REQUESTS_WEIGHT,
            )
        )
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
