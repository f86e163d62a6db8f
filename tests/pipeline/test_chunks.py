"""A large batch is read without the GIL, and shared out between threads. The ids are support.TOY_ENTRIES'."""

import numpy as np
import pyarrow
import pytest

import jatok
from jatok.text.limits import MAX_TEXT_CHARS

# A Python string has one, two or four bytes for each character.
IDS = {"x": [1], "東京に": [5, 7], "花子 😀": [9, 10, 1], "": [], "ｶﾞｽ[MASK]": [11, 4]}
TEXTS = list(IDS) * 400


@pytest.fixture
def toy(toy_model):
    return jatok.Tokenizer.from_pretrained(toy_model)


def ids_of(encodings):
    return [encoding.ids for encoding in encodings]


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_plain_texts_and_pairs(toy, threads):
    assert ids_of(toy.encode_batch(TEXTS, num_threads=threads)) == [[2, *IDS[text], 3] for text in TEXTS]
    expected = [[2, *IDS[first], 3, *IDS[second], 3] for first, second in zip(TEXTS, TEXTS[::-1], strict=True)]
    assert ids_of(toy.encode_batch(TEXTS, TEXTS[::-1], num_threads=threads)) == expected


@pytest.mark.parametrize(("odd", "ids"), [(np.str_("東京"), [2, 5, 3]), (("東京", "に"), [2, 5, 3, 7, 3])])
def test_another_kind_of_item_among_plain_texts(toy, odd, ids):
    plain = [[2, *IDS[text], 3] for text in TEXTS]
    assert ids_of(toy.encode_batch([*TEXTS, odd, *TEXTS])) == [*plain, ids, *plain]


def test_a_missing_pair_among_plain_ones(toy):
    assert ids_of(toy.encode_batch(["東京"] * 1000, ["に"] * 999 + [None])) == [[2, 5, 3, 7, 3]] * 999 + [[2, 5, 3]]


def test_a_bad_item_among_plain_texts(toy):
    with pytest.raises(TypeError, match="not bytes"):
        toy.encode_batch([*TEXTS, b"x"])
    with pytest.raises(ValueError, match="at most 100,000,000 characters"):
        toy.encode_batch([*TEXTS[:10], "x" * (MAX_TEXT_CHARS + 1)], num_threads=1)


def test_a_few_long_texts_among_many_short_ones_are_truncated(toy):
    texts = ["東京"] * 500 + ["東京に" * 20] + ["東京"] * 500
    assert (
        ids_of(toy.encode_batch(texts, max_length=12)) == [[2, 5, 3]] * 500 + [[2, *[5, 7] * 5, 3]] + [[2, 5, 3]] * 500
    )
    with pytest.raises(ValueError, match="cannot reach `max_length=1`"):
        toy.encode_batch([""] * 500, max_length=1)


@pytest.mark.parametrize(
    ("texts", "threads", "chunks"), [(1000, 1, 1), (1000, 2, 2), (1000, 16, 3), (500, 16, 1), (10_000, 2, 10)]
)
def test_threads_share_a_batch_that_is_worth_starting_them_for(toy, texts, threads, chunks):
    """A chunk has about 32,768 characters, or down to 8,192 if threads would be idle."""
    table = toy.encode_arrow(pyarrow.array(["東京に花子" * 6] * texts), num_threads=threads)
    assert table["input_ids"].num_chunks == chunks
    assert table["input_ids"].to_pylist() == [[2, *[5, 7, 9, 10] * 6, 3]] * texts
