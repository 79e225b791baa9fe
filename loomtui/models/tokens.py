"""A token count that needs no tokenizer. It errs high, so that what fits by this count fits the model."""

import re

# Roughly the pieces of a small BPE vocabulary: part of a word, a digit, a sign, a line break or an indent.
_PIECES = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[!-~]|[\x00-\x1f]| {2,8}| (?=[0-9])")


def count_tokens(text: str) -> int:
    pieces = _PIECES.subn("", text)[1]
    if text.isascii():
        return pieces
    # Beyond ASCII, a token covers about two bytes.
    other_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", errors="ignore"))
    return pieces + (other_bytes + 1) // 2


def cut_to_tokens(text: str, limit: int) -> str:
    """A start of `text` that counts at most `limit` tokens."""
    text = text[: max(limit, 0) * 8]
    while (tokens := count_tokens(text)) > limit and text:
        text = text[: len(text) * limit // tokens]
    return text
