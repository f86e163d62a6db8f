"""What users can glue together from other libraries. Both give only ids, with no masks or special cases."""

import importlib
import unicodedata

import fugashi
import tokenizers

from benchmarks.texts import MODELS


def tagger(dictionary, options=""):
    folder = importlib.import_module(dictionary.replace("-", "_")).DICDIR
    return fugashi.GenericTagger(f'-d "{folder}" -r "{folder}/mecabrc" {options}')


def spaced_words(dictionary):
    parse = tagger(dictionary, "-Owakati").parse
    return lambda text: parse(unicodedata.normalize("NFKC", text))


def _wordpiece(dictionary):
    entries = (MODELS[dictionary][0] / "vocab.txt").read_text("utf-8").split("\n")[:-1]
    model = tokenizers.models.WordPiece({entry: index for index, entry in enumerate(entries)}, unk_token="[UNK]")
    wordpiece = tokenizers.Tokenizer(model)
    wordpiece.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    return wordpiece


def fugashi_into_tokenizers(dictionary):
    split, wordpiece = spaced_words(dictionary), _wordpiece(dictionary)
    return lambda texts: [[2, *e.ids, 3] for e in wordpiece.encode_batch_fast([split(text) for text in texts])]


def fugashi_and_word_cache(dictionary, warm_up_texts):
    split, wordpiece = spaced_words(dictionary), _wordpiece(dictionary)

    class Cache(dict):
        def __missing__(self, word):
            self[word] = wordpiece.encode(word).ids
            return self[word]

    cache = Cache()

    def encode(texts):
        return [[2, *(i for word in split(text).split() for i in cache[word]), 3] for text in texts]

    encode(warm_up_texts)
    return encode
