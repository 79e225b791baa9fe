import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomtui.models.prompts import prompt
from loomtui.models.tokens import count_tokens, cut_to_tokens


@pytest.mark.parametrize(
    ("text", "at_least", "at_most"),
    [("", 0, 0), ("We launch on the ninth of April.", 8, 10), ("20260409", 8, 8), ("发布会改到四月", 7, 14)],
)
def test_counts(text, at_least, at_most):
    assert at_least <= count_tokens(text) <= at_most


@given(st.text(), st.integers(0, 50))
def test_a_cut_is_a_start_that_fits(text, limit):
    cut = cut_to_tokens(text, limit)
    assert text.startswith(cut) and count_tokens(cut) <= limit


def test_a_prompts_values_are_not_filled_in_again():
    assert "{problem} {x}" in prompt("loomtui.models", "json_again", problem="{problem} {x}", x="no")
