"""Against a stand-in executable that speaks Juman++'s format, and makes words of two characters."""

import os
import pickle
import sys

import pytest

import jatok
from tests import support

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script")

_STAND_IN = r"""
import re, sys
for line in sys.stdin:
    if line.startswith("# "):
        continue
    assert len(line.encode()) <= 4097
    for word in re.findall(" |[^ \n]{1,2}", line):
        word = word.replace(" ", "\\␣")
        print(word, word, word, "名詞 6 普通名詞 1 * 0 * 0 NIL")
    print("EOS", flush=True)
"""


@pytest.fixture
def jumanpp(tmp_path, monkeypatch):
    (tmp_path / "jumanpp").write_text(f"#!{sys.executable} -Xutf8{_STAND_IN}", "utf-8")
    (tmp_path / "jumanpp").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("options", [{}, {"trim_whitespace": True}, {"normalize_text": False}])
def test_it_matches_the_reference(jumanpp, toy_model, options):
    settings = {"word_tokenizer_type": "jumanpp", "jumanpp_kwargs": options, "do_subword_tokenize": False}
    ours = pickle.loads(pickle.dumps(jatok.BertJapaneseTokenizer.from_pretrained(toy_model, **settings)))
    reference = support.reference(toy_model, **settings)
    for text in (" 東京大阪 ｶﾞｽ[MASK]花子 ", "東京\n大阪", "東\n京大阪", "#東京", " "):
        assert ours.tokenize(text) == reference.tokenize(text)


def test_offsets_and_long_text(jumanpp):
    words = jatok.word_tokenizer("jumanpp", trim_whitespace=True)
    assert [word[:3] for word in words.words(" ｶﾞｽ 東京")] == [("ガス", 1, 4), ("東京", 5, 7)]
    assert words.tokenize("東京" * 3000) == ["東京"] * 3000


def test_a_missing_program(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="jumanpp program is not on the PATH"):
        jatok.word_tokenizer("jumanpp")
