"""Copies and pickles of the drop-in class, whose tokens transformers keeps differently in each version."""

import copy
import pickle

import pytest

from jatok import BertJapaneseTokenizer


@pytest.mark.parametrize(
    "change",
    [
        lambda tokenizer: tokenizer.add_tokens(["<b>"]),
        lambda tokenizer: tokenizer.add_tokens(["<b>"], special_tokens=True),
        lambda tokenizer: tokenizer.add_special_tokens({"additional_special_tokens": ["<b>"]}, False),
        lambda tokenizer: tokenizer.add_special_tokens({"cls_token": "<b>"}),
    ],
)
def test_a_change_while_the_state_is_being_copied_does_not_reach_the_copy(toy_model, change):
    tokenizer = BertJapaneseTokenizer.from_pretrained(toy_model)
    tokenizer.add_tokens(["<a>"], special_tokens=True)
    before = tokenizer.get_vocab(), tokenizer.all_special_tokens, tokenizer.tokens_trie.split("<a><b>c")
    state = tokenizer.__getstate__()
    change(tokenizer)
    copied = object.__new__(BertJapaneseTokenizer)
    copied.__setstate__(copy.deepcopy(state))
    assert (copied.get_vocab(), copied.all_special_tokens, copied.tokens_trie.split("<a><b>c")) == before


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy])
def test_a_subclass_with_a_state_of_its_own(toy_model, clone):
    class Versioned(BertJapaneseTokenizer):
        def __getstate__(self):
            return 1, super().__getstate__()

        def __setstate__(self, state):
            super().__setstate__(state[1])

    assert clone(Versioned.from_pretrained(toy_model)).encode("東京") == [2, 5, 3]


def test_attributes_that_are_one_object_stay_one(toy_model):
    tokenizer = BertJapaneseTokenizer.from_pretrained(toy_model)
    tokenizer.first = tokenizer.second = {}
    copied = copy.deepcopy(tokenizer)
    assert copied.first is copied.second is not tokenizer.first


@pytest.mark.parametrize("entry", ["京都", "京\n都", ""])
def test_a_pickle_keeps_every_entry_in_its_place(toy_model, entry):
    tokenizer = BertJapaneseTokenizer.from_pretrained(toy_model)
    tokenizer.vocab[entry] = tokenizer.vocab.pop("東京")
    assert pickle.loads(pickle.dumps(tokenizer)).convert_ids_to_tokens([4, 5, 6]) == ["[MASK]", entry, "大阪"]
