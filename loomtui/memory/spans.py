"""Where a long record is cut into passages, each of which gets a vector of its own.

The cuts follow from the text alone and are not stored. Changing them needs a migration that embeds long records again.
"""

WHOLE = 1000  # characters; about what the embedding model reads
MOST = 64
_SIZE = 600
READ = MOST * _SIZE  # Beyond this a record is found by its words only.


def spans(text: str) -> list[tuple[int, int]]:
    """Pieces of about equal length that end, where they can, with a paragraph, a sentence or a line."""
    length = min(len(text), READ)
    if length <= WHOLE:
        return [(0, length)]
    pieces = -(-length // _SIZE)
    cuts = [0]
    for number in range(1, pieces):
        aim, reach = length * number // pieces, length // pieces // 3
        cuts.append(_cut_near(text, aim, reach))
    return list(zip(cuts, [*cuts[1:], length], strict=True))


def _cut_near(text: str, aim: int, reach: int) -> int:
    for marks in (("\n\n",), (". ", ".\n", "? ", "?\n", "! ", "!\n", "。"), ("\n",), (" ",)):
        found = []
        for mark in marks:
            either_side = (text.rfind(mark, aim - reach, aim), text.find(mark, aim - 1, aim + reach))
            found += [at + len(mark) for at in either_side if at >= 0]
        if found:
            return min(found, key=lambda cut: abs(cut - aim))
    return aim
