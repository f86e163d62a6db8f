"""`jatok.TokenClassificationPipeline`, with a model that is always right. `--full` takes all of ner_wikipedia.json."""

import unicodedata
from itertools import accumulate, product

import pytest
import transformers

import jatok
from tests import support

torch = pytest.importorskip("torch", reason="needs PyTorch: pip install '.[test-torch]'")

KINDS = ["人名", "法人名", "政治的組織名", "その他の組織名", "地名", "施設名", "製品名", "イベント名"]
LABELS = ["O", *(f"{mark}-{kind}" for kind in KINDS for mark in "BI")]
V3, CHARACTERS = "bert-base-japanese-v3", "bert-base-japanese-char-v2"

_HALF_WIDTH = [chr(code) + mark for code in range(0xFF66, 0xFF9E) for mark in ("", "ﾞ", "ﾟ")]
_OTHER_WIDTH = {unicodedata.normalize("NFKC", kana): kana for kana in _HALF_WIDTH}
_OTHER_WIDTH |= {chr(code): chr(code + 0xFEE0) for code in range(128) if chr(code).isalnum()}


def in_other_widths(row):
    """The text in half-width kana and full-width alphanumerics, and its entities there."""
    chars = [_OTHER_WIDTH.get(char, char) for char in row["text"]]
    places = [0, *accumulate(map(len, chars))]
    return "".join(chars), [(places[e["span"][0]], places[e["span"][1]], e["type"]) for e in row["entities"]]


def tiny_model():
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
    transformers.set_seed(0)
    config = transformers.BertConfig(vocab_size=16, id2label=dict(enumerate(LABELS)), **sizes)
    return transformers.BertForTokenClassification(config).eval()


class Perfect(jatok.TokenClassificationPipeline):
    """Labels each token from its offsets. A word's later tokens get the label `later`, if one is given."""

    def find(self, text, entities, later=None, **options):
        encoding = self.tokenizer(text, verbose=False).encodings[0]
        self.labels = {}
        for start, end, kind in entities:
            inside = [span for span in encoding.offsets if span[0] < end and start < span[1]]
            self.labels |= {span: f"{'B' if span == inside[0] else 'I'}-{kind}" for span in inside}
        for span, word, before in zip(encoding.offsets[1:], encoding.word_ids[1:], encoding.word_ids, strict=False):
            if later and word == before:
                self.labels[span] = later
        found = self(text, **options)
        assert all(entity["word"] == text[entity["start"] : entity["end"]] for entity in found)
        return [(entity["start"], entity["end"], entity["entity_group"]) for entity in found]

    def _forward(self, inputs):
        labels = [LABELS.index(self.labels.get(tuple(span), "O")) for span in inputs["offset_mapping"][0].tolist()]
        return inputs | {"logits": torch.nn.functional.one_hot(torch.tensor([labels]), len(LABELS)) * 9.0}


def perfect(name, **settings):
    tokenizer = jatok.BertJapaneseTokenizer.from_pretrained(support.model(name), **settings)
    return Perfect(model=tiny_model(), tokenizer=tokenizer, device="cpu")


@pytest.mark.parametrize("name", [V3, CHARACTERS])
@pytest.mark.parametrize("stride", [None, 5])
@pytest.mark.parametrize(
    ("strategy", "later"),
    [*product(["simple", "first", "average", "max"], [None, "O"]), ("first", "B-人名")],
)
def test_only_entities_that_cut_a_word_are_lost(name, stride, strategy, later, request):
    pipeline = perfect(name, model_max_length=512 if stride is None else 24)
    rows = support.entity_rows()
    lost = inside_words = 0
    for text, entities in map(
        in_other_widths, rows if request.config.getoption("--full") else support.sample(rows, 60)
    ):
        words = pipeline.tokenizer.word_tokenizer.words(text)
        starts, ends = {word.start for word in words}, {word.end for word in words}
        whole = {entity for entity in entities if entity[0] in starts and entity[1] in ends}
        found = set(pipeline.find(text, entities, later, aggregation_strategy=strategy, stride=stride))
        assert whole <= found, text
        assert found == whole or len(whole) < len(entities), text
        lost, inside_words = lost + len(set(entities) - found), inside_words + len(entities) - len(whole)
    print(f"{name} {strategy} {stride=} {later=}: {lost} lost, {inside_words} cut a word")


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("stride", [0, 1, 4, 5])
@pytest.mark.parametrize("strategy", ["simple", "first", "average", "max"])
def test_neighbours_and_entities_longer_than_a_window(strategy, stride, side):
    pipeline = perfect(CHARACTERS, model_max_length=8, truncation_side=side)
    entities = [(0, 2, "人名"), (3, 12, "法人名"), (12, 15, "法人名"), (16, 28, "地名")]
    text = "花子はﾌﾞﾘﾁﾞｽﾄﾝ㍿ソニーと東京都千代田区丸の内南口で働く"
    assert pipeline.find(text, entities, aggregation_strategy=strategy, stride=stride) == entities


@pytest.mark.parametrize(("side", "expected"), [("right", [(0, 2, "人名")]), ("left", [(6, 8, "地名")])])
def test_without_stride_a_long_text_is_truncated(side, expected):
    pipeline = perfect(CHARACTERS, model_max_length=6, truncation_side=side)
    assert (
        pipeline.find("花子は明日、東京へ", [(0, 2, "人名"), (6, 8, "地名")], aggregation_strategy="first") == expected
    )


@pytest.mark.parametrize(
    ("strategy", "expected"), [("none", ["ブ"]), ("simple", ["ブリヂストン"]), ("max", ["ブリヂストン"])]
)
def test_a_label_on_the_first_token_alone_is_the_words(strategy, expected):
    pipeline = perfect(CHARACTERS)
    pipeline.labels = {(3, 4): "B-法人名"}
    found = pipeline("花子はブリヂストンで働く", aggregation_strategy=strategy)
    assert [entity["word"] for entity in found] == expected


def test_batches_given_words_and_empty_texts(toy):
    pipeline = jatok.TokenClassificationPipeline(model=tiny_model(), tokenizer=toy, device="cpu", ignore_labels=[])
    found = pipeline(["花子にｶﾞｽ", "", "[MASK]謎"], batch_size=3)
    assert [[token["word"] for token in row] for row in found] == [["花", "子", "に", "ｶﾞｽ"], [], ["[MASK]", "謎"]]
    pipeline.model.classifier.bias.data[LABELS.index("B-地名")] = 99  # so each word is an entity
    found = pipeline([["花子に", "ｶﾞｽ"]], is_split_into_words=True, aggregation_strategy="max")[0]
    assert [(word["word"], word["start"]) for word in found] == [("花子に", 0), ("ｶﾞｽ", 4)]


def test_register_chooses_it_only_for_our_tokenizers(toy, toy_model):
    jatok.register()
    model, other = tiny_model(), transformers.BertTokenizerFast.from_pretrained(toy_model)
    for task in ("ner", "token-classification"):
        assert type(transformers.pipeline(task, model, tokenizer=toy)) is jatok.TokenClassificationPipeline
    stock = transformers.pipeline("ner", model, tokenizer=other, device="cpu")
    assert type(stock) is transformers.TokenClassificationPipeline
    ours = jatok.TokenClassificationPipeline(model=model, tokenizer=other, device="cpu")
    options = {"aggregation_strategy": "average", "ignore_labels": [], "stride": 2}
    assert ours("CHAT 花に", **options) == stock("CHAT 花に", **options) != []


def test_takes_the_other_tokenizer_class():
    find = Perfect(model=tiny_model(), tokenizer=jatok.Tokenizer.from_pretrained(support.model(V3)), device="cpu")
    entities = [(0, 2, "人名"), (3, 11, "法人名")]
    assert find.find("花子はﾌﾞﾘﾁﾞｽﾄﾝで働く", entities, aggregation_strategy="first") == entities
