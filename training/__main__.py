"""Writes both sets of weights, and prints how each head does on examples that were held back from its fit."""

import sys
from collections.abc import Mapping, Sequence

import numpy as np

from loomtui.memory.reading import classifier
from training import examples, mail_models, pair_models, targets, vectors
from training.fitting import Recipe, Table, Trained

SENTENCES = Recipe(strength=10, vector_scale=0.7, fewest=3)
MAILS = Recipe(strength=20, vector_scale=0.6)


def main() -> None:
    if not examples.REQUESTS.exists():
        sys.exit(f"Training needs {examples.REQUESTS}. training/README.md says where it comes from.")
    requests = examples.requests(held_out=False)
    sentences, mails = targets.for_sentences(requests), targets.for_mails(requests)
    texts = [example.text for example in (*sentences, *mails)]
    texts += [
        text for name in ("changes", "settles") for pair in examples.pairs(name) for text in (pair.earlier, pair.later)
    ]
    embedded = vectors.embed(texts)
    for known in (embedded, {}):
        path = classifier.path_of(embedded=bool(known))
        print(f"{path.name}: {len(sentences):,} sentences, {len(mails):,} mails")
        np.savez_compressed(path, **_weights(sentences, mails, known, embedded))
        print(f"  {path.stat().st_size:,} bytes")


def _weights(
    sentences: list[targets.Example],
    mails: list[targets.Example],
    known: Mapping[str, np.ndarray],
    embedded: Mapping[str, np.ndarray],
) -> dict[str, np.ndarray]:
    by_sentence, by_mail = Table(sentences, known, SENTENCES), Table(mails, known, MAILS)
    sentence_heads = _train(by_sentence, "sentence", classifier.SENTENCE_HEADS)
    mail_heads = _train(by_mail, "mail", classifier.MAIL_HEADS)
    # The later stages learn from scores of unseen examples, since those are what they will be given.
    scores = {example.text: _unseen(sentence_heads, at) for at, example in enumerate(sentences)}
    wholes = [_unseen(mail_heads, at) for at in range(len(mails))]
    common = pair_models.common_words([example.text for example in sentences])
    return {
        **by_sentence.arrays("sentence", list(sentence_heads.values())),
        **by_mail.arrays("mail", list(mail_heads.values())),
        **mail_models.fit(examples.mails(), examples.requests(held_out=False), scores, wholes),
        "overturns": pair_models.fit(examples.pairs("changes"), known, set(common), embedded),
        "settles": pair_models.fit(examples.pairs("settles"), known, set(common), embedded),
        "common": np.array(common, dtype=np.uint32),
    }


def _train(table: Table, part: str, names: Sequence[str]) -> dict[str, Trained]:
    heads = {name: table.train(name) for name in names}
    for name, head in heads.items():
        print(f"  {part:<9}{name:<10}{head.positives:>6} of {head.judged:>5}   F1 {head.f1:.2f}", flush=True)
    return heads


def _unseen(heads: Mapping[str, Trained], at: int) -> classifier.Scores:
    return {name: float(head.unseen[at]) for name, head in heads.items()}


if __name__ == "__main__":
    main()
