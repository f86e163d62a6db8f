"""Extends a pretrained model's vocabulary for a corpus. Every id that it has stays."""

import os
from collections.abc import Callable

from jatok.corpus.options import ReadArguments, read_options
from jatok.corpus.reader import Corpus, no_text, readable_again
from jatok.corpus.sources import CorpusInput, as_corpus
from jatok.extension.compounds import choose_compounds, count_runs
from jatok.extension.entries import missing_characters, saving_entries, settled, term_entries, with_entries
from jatok.extension.summary import ExtensionSummary, summarise
from jatok.parallel.runner import Progress, Runner
from jatok.pipeline.pipeline import Pipeline
from jatok.pretrained.saving import save_to, tokenizer_destination
from jatok.pretrained.terms import without_harmful_terms
from jatok.storage.locations import PathName
from jatok.system.arguments import Unpack, whole_number
from jatok.tokenizer import AnyTokenizer, Tokenizer, pipeline_of
from jatok.training.counting import count_words
from jatok.training.inputs import split_on_whitespace
from jatok.word.base import WordTokenizer
from jatok.word.terms.lists import UserWords, load_terms
from jatok.word.user_words import terms_of, with_usable_words, with_user_words


def extend_tokenizer(
    corpus: CorpusInput,
    model: PathName | AnyTokenizer,
    output: PathName | None = None,
    *,
    add: int,
    user_words: UserWords | None = None,
    user_words_column: str | int | None = None,
    user_words_encoding: str = "utf-8",
    compounds: bool = False,
    min_frequency: int = 1,
    force: bool = False,
    num_threads: int | None = None,
    progress: Progress | None = None,
    on_summary: Callable[[ExtensionSummary], object] | None = None,
    **reading: Unpack[ReadArguments],
) -> Tokenizer:
    """Appends entries to a model's vocabulary, and returns the new tokenizer. Every old id stays.

    First come the `user_words` that the corpus uses, then the characters that give [UNK], then whatever
    saves the most tokens on the corpus. `jatok.resize_embeddings` then grows the model to match.

    Args:
        corpus: A path or URL, a list of them, an iterable of texts, or a table whose column `field` holds them.
        model: The tokenizer to extend, or its folder or hub id. It must use WordPiece or characters.
        output: A folder to save the new tokenizer in, as a path or a URL.
        add: The most entries to append.
        user_words: Terms that become one word each, or the path of a file of them. Those that the corpus uses get
            entries first, and the others only if the whole list fits.
        user_words_column: The column of that file that holds the terms, as for `jatok.word_tokenizer`.
        user_words_encoding: That file's encoding.
        compounds: Makes frequent runs of nouns one word too. Other words are cut as before.
        min_frequency: Above 1, leaves out every entry that the corpus would use less often, as its row would not train.
        force: Writes into an `output` that is not empty, and replaces a tokenizer that jatok saved there.
        num_threads: How many threads read the corpus. By default, one for each core.
        progress: Called now and then with the bytes done in this pass, and the bytes in all or None.
        on_summary: Called with an `ExtensionSummary` of what the new entries save, which takes two more passes.
        **reading: How to read the corpus: `field`, `encoding`, `input_format`, `delimiter`, `quotes`, `text_per` and
            `skip_bad`. docs/corpora.md explains each.

    >>> old = Tokenizer.default()
    >>> new = extend_tokenizer(["トークナイザーを使う"], old, add=1)
    >>> new.tokenize("トークナイザー"), new.vocab_size - old.vocab_size
    (['トークナイザー'], 1)
    """
    how_to_read = read_options("extend_tokenizer", reading)
    add, min_frequency = whole_number("add", add, 1), whole_number("min_frequency", min_frequency, 1)
    old = pipeline_of(Tokenizer.from_pretrained(model) if isinstance(model, str | os.PathLike) else model)
    _check_can_be_extended(old, compounds)
    destination = None if output is None else tokenizer_destination(output, force)
    texts = as_corpus(corpus, how_to_read, destination.choose_input if destination else None)
    runner = Runner(num_threads, progress)
    given = load_terms(user_words, user_words_column, user_words_encoding, how_to_read.skip_bad)
    segmenter = with_user_words(old.word_tokenizer, given)

    with readable_again(texts) as texts:
        if not (counts := _word_counts(old, segmenter, texts, runner)):
            raise no_text()
        listed = [term.text for term in given.terms] if given else []
        entries = term_entries(old, segmenter, listed, counts, add, min_frequency)
        entries += missing_characters(old, entries, counts, min_frequency)[: add - len(entries)]
        terms: list[str] = []
        if compounds:
            runs = count_runs(segmenter, texts, runner, counts, add)
            terms = choose_compounds(old, entries, counts, runs, add - len(entries))
        if terms:
            # Compounds that overlap compete in the word tokenizer, and one that seldom wins needs no entry.
            counts = _word_counts(old, with_usable_words(segmenter, terms)[0], texts, runner)
            segmenter, terms = with_usable_words(segmenter, [t for t in terms if counts.get(t, 0) >= min_frequency])
            entries += [term for term in terms if old.vocabulary.id_of(term) is None and term not in entries]
        if old.config.subword_tokenizer_type == "wordpiece":
            entries += saving_entries(old, entries, counts, add - len(entries), min_frequency)
            entries = settled(old, [], entries, counts, min_frequency if min_frequency > 1 else 0)[0]
        extended, earlier = with_entries(old, entries), terms_of(old.word_tokenizer)
        advice = "A higher `add` gives more terms an entry."
        tokenizer = Tokenizer(
            old.config, extended, without_harmful_terms(segmenter, earlier, old.config, extended, advice)
        )
        if on_summary:
            on_summary(summarise(old, tokenizer.pipeline, terms, texts, runner))
    if destination:
        save_to(destination, tokenizer.save_pretrained)
    return tokenizer


def _check_can_be_extended(pipeline: Pipeline, compounds: bool) -> None:
    kind = pipeline.config.subword_tokenizer_type
    if kind not in ("wordpiece", "character") or not pipeline.config.do_subword_tokenize:
        raise ValueError("Only a WordPiece or character vocabulary can be extended. Train a new one for this model.")
    if compounds and (kind != "wordpiece" or pipeline.word_tokenizer.type_name not in ("mecab", "sudachi")):
        raise ValueError("`compounds` needs a WordPiece model whose words come from MeCab or Sudachi. Leave it out.")


def _word_counts(pipeline: Pipeline, segmenter: WordTokenizer, corpus: Corpus, runner: Runner) -> dict[str, int]:
    return split_on_whitespace(count_words(corpus, Pipeline(pipeline.config, pipeline.model, segmenter), runner))
