import json

import numpy as np
import pytest

import jatok


def test_numpy_integers_are_whole_numbers(toy_model, tmp_path):
    texts, two = ["東京に行く", "東京に来る"], np.int64(2)
    jatok.train_tokenizer(texts, tmp_path / "new", vocab_size=np.int64(16), max_length=np.int32(9), num_threads=two)
    assert json.loads((tmp_path / "new" / "tokenizer_config.json").read_bytes())["model_max_length"] == 9
    assert jatok.extend_tokenizer(texts, toy_model, add=two).vocab_size == 18


@pytest.mark.parametrize("number", [0, 1.0, "1", None])
def test_other_numbers_are_refused(toy_model, number):
    with pytest.raises(ValueError, match=r"`add` is .* Use a whole number, 1 or more"):
        jatok.extend_tokenizer(["東京"], toy_model, add=number)
