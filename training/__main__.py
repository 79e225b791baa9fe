"""Writes all the weights, and prints how each head does on examples that were held back from its fit."""

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from loomtui.memory.reading import classifier
from loomtui.memory.reading.classifier import MAIL_HEADS, SENTENCE_HEADS, Scores
from loomtui.memory.reading.network import Heard, Network, fits
from training import examples, fitting, mail_models, pair_models, stories, targets, tuning, vectors
from training.fitting import Recipe, Table, Trained
from training.mail_models import Scored
from training.targets import Example

Judged = tuple[Example, Scores, np.ndarray]  # with its scores from the words, and from the network

SENTENCES = Recipe(strength=10, fewest=6)
MAILS = Recipe(strength=20, fewest=5)
_SURER = 0.7  # The network is surer that a mail asks nothing than it should be of mail that is unlike its examples.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep-network", action="store_true", help="fit only the stages around it, which is quick")
    keep_network = parser.parse_args().keep_network
    if not examples.REQUESTS.exists():
        sys.exit(f"Training needs {examples.REQUESTS}. training/README.md says where it comes from.")
    requests, files = examples.requests(held_out=False), vectors.model_files()
    if not keep_network:
        print("The network")
        tuning.train(files, requests)
    if not fits(files):
        sys.exit("The embedding model's file has changed. Put its hash in BASE_SHA256, and train the network again.")
    _fit_the_rest(Network(files), requests)


def _fit_the_rest(network: Network, requests: list[tuple[str, bool]]) -> None:
    print("The words")
    sentences = targets.for_sentences(requests)
    by_sentence, by_mail = Table(sentences, SENTENCES), Table(targets.for_mails(requests), MAILS)
    sentence_heads, mail_heads = _train(by_sentence, SENTENCE_HEADS), _train(by_mail, MAIL_HEADS)
    # The later stages learn from scores of unseen examples, since those are what they will be given.
    places = {example.text: at for at, example in enumerate(sentences)}
    mails = [*stories.all_mails(), *(targets.as_mail(*request) for request in requests)]
    scored = [
        Scored(mail, [_unseen(sentence_heads, places[text]) for text in mail.texts], _unseen(mail_heads, at))
        for at, mail in enumerate(mails)
    ]
    written, asked = scored[: -len(requests)], scored[-len(requests) :]
    common = pair_models.common_words([example.text for example in sentences])
    embedded = vectors.embed(pair_models.texts())
    on_words = _weighing(written, asked, pair_models.PairModels({}, set(common)), embedded)
    np.savez_compressed(classifier.weighing_path(with_network=False), **on_words)

    print("The words and the network, blended")
    written, asked = (_hear(network, some) for some in (written, asked))
    notes = [targets.in_note(note, one.name) for one in stories.every() for note in one.notes]
    in_notes = [
        (example, _unseen(sentence_heads, places[example.text]), row)
        for note in notes
        if examples.held_back(note[0].group)
        for example, row in zip(note, network.read("", [one.text for one in note]).sentences, strict=True)
    ]
    blends = _blends(written, in_notes)
    written, asked = ([_blended(*pair, *blends) for pair in some] for some in (written, asked))
    on_both = _weighing(written, asked, pair_models.PairModels(embedded, set(common)), embedded)
    on_both["notice_needs"] = on_words["notice_needs"]  # Too few notices are held back to fit it again.
    on_both["person_needs"][0] += _SURER
    np.savez_compressed(classifier.weighing_path(with_network=True), **on_both)
    np.savez_compressed(
        classifier.WORDS,
        **by_sentence.arrays("sentence", list(sentence_heads.values())),
        **by_mail.arrays("mail", list(mail_heads.values())),
        sentence_blend=blends[0],
        mail_blend=blends[1],
        common=np.array(common, dtype=np.uint32),
    )
    print(f"{sum(path.stat().st_size for path in classifier.FOLDER.iterdir()):,} bytes of weights")


def _train(table: Table, names: Sequence[str]) -> dict[str, Trained]:
    heads = {name: table.train(name) for name in names}
    for name, head in heads.items():
        print(f"  {name:<19}{head.positives:>6} of {head.judged:>5}   F1 {head.f1:.2f}", flush=True)
    return heads


def _unseen(heads: dict[str, Trained], at: int) -> Scores:
    return {name: float(head.unseen[at]) for name, head in heads.items()}


def _hear(network: Network, mails: list[Scored]) -> list[tuple[Scored, Heard]]:
    """Only those that the network has not seen."""
    unseen = [scored for scored in mails if examples.held_back(scored.mail.group)]
    with ThreadPoolExecutor() as threads:
        return list(threads.map(lambda one: (one, network.read(one.mail.subject, one.mail.texts)), unseen))


def _blends(mails: list[tuple[Scored, Heard]], in_notes: list[Judged]) -> tuple[np.ndarray, np.ndarray]:
    sentences = [
        row
        for scored, heard in mails
        for row in zip(targets.in_mail(scored.mail), scored.sentences, heard.sentences, strict=True)
    ]
    wholes = [(targets.of_whole(scored.mail), scored.whole, heard.whole) for scored, heard in mails]
    return _blend(SENTENCE_HEADS, sentences + in_notes), _blend(MAIL_HEADS, wholes)


def _blend(names: Sequence[str], rows: list[Judged]) -> np.ndarray:
    columns = []
    for at, name in enumerate(names):
        judged = [(words[name], heard[at], one.targets[name]) for one, words, heard in rows if one.judges(name)]
        words, heard, answers = map(np.array, zip(*judged, strict=True))
        column, f1 = fitting.blend(words, heard, answers)
        print(f"  {name:<19}{answers.sum():>6} of {len(answers):>5}   F1 {f1:.2f}", flush=True)
        columns.append(column)
    return np.array(columns, dtype=np.float32).T


def _blended(scored: Scored, heard: Heard, of_sentences: np.ndarray, of_whole: np.ndarray) -> Scored:
    def mixed(words: Scores, row: np.ndarray, blend: np.ndarray) -> Scores:
        return dict(zip(words, classifier.blended(blend, np.array(list(words.values())), row), strict=True))

    each = [mixed(words, row, of_sentences) for words, row in zip(scored.sentences, heard.sentences, strict=True)]
    return Scored(scored.mail, each, mixed(scored.whole, heard.whole, of_whole))


def _weighing(
    mails: list[Scored], requests: list[Scored], pairs: pair_models.PairModels, embedded: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    same_matter = pairs.same_matter()
    return mail_models.fit(mails, requests) | {
        "same_matter": same_matter,
        "same_thing_owed": pairs.same_thing_owed(embedded),
        "overturns": pairs.overturns(mails, same_matter),
    }


if __name__ == "__main__":
    main()
