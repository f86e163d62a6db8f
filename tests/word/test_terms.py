import pytest

from jatok.word.terms import Term, load_terms
from jatok.word.user_words import read_terms

TERMS = ["２型糖尿病", "New York", "主務省令"]
SUDACHI_ROW = "{key},4786,4786,5000,{0},名詞,固有名詞,一般,*,*,*,ヨミ,{0},*,A,*,*,*\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "２型糖尿病\nNew York\n主務省令"),
        ("a.txt", "\ufeff２型糖尿病 \r\n\r\n\u3000New York\r\n主務省令\r\n主務省令\r\n"),
        ("a", "２型糖尿病\rNew York\r主務省令\r"),
        ("a.CSV", '\ufeff２型糖尿病,,\r\n,,\r\n"New York",,\r\n主務省令,,\r\n'),
        ("a.csv", "".join(f"{term},,,,名詞,一般,*,*,*,*,{term},ヨミ,ヨミ\n" for term in TERMS)),
        ("a.txt", "".join(f"{term},1285,1285,-100,名詞\n" for term in TERMS)),
        ("a.csv", "".join(SUDACHI_ROW.format(term, key=term.lower()) for term in TERMS)),
        ("a.csv", "".join(f"{term},-1,-1,1000,名詞,一般,*,*,*,*,{term},ヨミ,ヨミ,,,,,\n" for term in TERMS)),
        ("a.csv", "".join(f"{term},-1,-1,1000,名詞,普通名詞{',*' * 12}\n" for term in TERMS)),
        ("a.txt", "LEFT_ID,INDEX_FORM,POS_ID\n" + "".join(f"1,{term},0\n" for term in TERMS)),
        ("a.csv", "LEFT_ID,INDEX_FORM,COST\n-1,部分,0\n" + "".join(f"1,{term},0\n" for term in TERMS)),
    ],
)
def test_files_as_users_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_terms(tmp_path / name) == read_terms(str(tmp_path / name)) == TERMS


def test_a_plain_list_keeps_commas_and_quotes(tmp_path):
    (tmp_path / "a.txt").write_text('1,000,000,000,000円\n"引用"\n#タグ\n(;;;;)\n(,,,,)\n', "utf-8")
    assert read_terms(tmp_path / "a.txt") == ["1,000,000,000,000円", '"引用"', "#タグ", "(;;;;)", "(,,,,)"]


@pytest.mark.parametrize(
    ("key", "headword", "normalized", "end", "text", "expected"),
    [
        ('"1,2-x"', '"1,2-X"', '"1,2-エックス"', "", "1,2-X", "1,2-エックス"),
        ('"1,1,1-x"', '"1,1,1-X"', '"1,1,1-エックス"', "", "1,1,1-X", "1,1,1-エックス"),
        ("1\\u002c2", "1\\u{2c}2", "1\\u002C2号", "", "1,2", "1,2号"),
        ("附属", "附属", '"付属,名詞,普通名詞,一般,*,*,*,フゾク"', "", "附属", "付属"),
        ("附属", "附属", '"付属,4,フゾク"', "", "附属", "付属"),
        ("abc錠", "ＡＢＣ錠", "ＡＢＣ錠", "", "ＡＢＣ錠", ""),
        ("附属", "附属", "付属", ",*,,", "附属", "付属"),
    ],
)
def test_the_cells_of_sudachis_row(tmp_path, key, headword, normalized, end, text, expected):
    """As SudachiPy's builders read them."""
    row = f"{key},1,1,5000,{headword},名詞,固有名詞,一般,*,*,*,ヨミ,{normalized},*,A,*,*,*{end}"
    (tmp_path / "a.csv").write_text(row, "utf-8")
    assert load_terms(tmp_path / "a.csv") == [Term(text, ("名詞", "固有名詞", "一般", "*", "*", "*"), "ヨミ", expected)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "主務省令".encode("cp932"), "not UTF-8"),
        ("a.txt", "主務省令".encode("utf-16"), "not UTF-8"),
        ("a.txt", "語\n主務省令\t12\n".encode(), "Line 2 .* tab"),
        ("a.csv", "用語,読み\n".encode(), "Line 1 .* neither"),
        ("a.csv", b"1,2,3,7,8-PeCDD\n", "Line 1 .* neither"),
        ("a.csv", '"語\n'.encode(), "quotation marks"),
        ("a.csv", "語;4.786;4.786;5 000;名詞\n".encode(), "semicolons"),
        ("a.csv", "語;1;1;100;名詞\n".encode(), "semicolons"),
        ("a.csv", "# 用語集\n語,1,1,100,名詞\n".encode(), "Line 1 .* not a dictionary row"),
        ("a.txt", b"a" * 256, "over 255"),
    ],
)
def test_a_file_that_is_not_a_list_of_terms(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_terms(tmp_path / name)


def test_wrong_arguments():
    with pytest.raises(FileNotFoundError, match="not a file"):
        read_terms("主務省令")
    for wrong in (b"a", 1, [1]):
        with pytest.raises(TypeError, match="user_words"):
            read_terms(wrong)
