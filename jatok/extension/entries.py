"""Chooses the entries to append to a vocabulary from a corpus's word counts, and finds what each replaces."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from jatok.extension.merges import CountedSequence, Subword, best_merges
from jatok.pipeline import columns
from jatok.pipeline.options import BARE, PLAIN
from jatok.pipeline.pipeline import Pipeline
from jatok.subword.vocabulary import MAX_WORD_CHARS, SubwordModel, placeholder
from jatok.text.normalize import nfkc
from jatok.word.base import WordTokenizer
from jatok.word.basic import WholeTextTokenizer

_ROUNDS = 6
_SEQUENCES_PER_ENTRY = 50  # rarer words than these cannot change the choice, and would only cost time


def with_entries(pipeline: Pipeline, new_entries: Iterable[str]) -> SubwordModel:
    """The model with more entries. An entry's id is its line, so added tokens get lines of their own first."""
    model, entries = pipeline.model, list(pipeline.model.entries)
    for token_id in range(len(entries), pipeline.vocabulary.size):
        token = pipeline.config.added_tokens.get(token_id)
        fits = token and token.content not in model.entry_ids and token.content.split() == [token.content]
        entries.append(token.content if token and fits else placeholder(token_id))
    return SubwordModel([*entries, *new_entries])


def tokens_of_words(pipeline: Pipeline, new_entries: Iterable[str], words: Sequence[str]) -> dict[str, list[str]]:
    """How each word is cut once the vocabulary has these entries too."""
    config = replace(pipeline.config, do_subword_tokenize=True)
    alone = Pipeline(config, with_entries(pipeline, new_entries), WholeTextTokenizer())
    chunks = alone.encode(alone.token_lists, words, None, PLAIN)
    return dict(zip(words, (tokens for chunk in chunks for tokens in chunk), strict=True))


def pieces_of(tokens: list[str]) -> list[Subword]:
    return [Subword(token.removeprefix("##") if index else token, not index) for index, token in enumerate(tokens)]


def weightiest(sequences: Iterable[CountedSequence], limit: int) -> list[CountedSequence]:
    """Keeps the sequences whose merging could save the most tokens, as many as matter for `limit` entries."""
    several = (each for each in sequences if len(each[0]) > 1)
    return heapq.nlargest(_SEQUENCES_PER_ENTRY * max(limit, 200), several, lambda each: each[1] * (len(each[0]) - 1))


def term_entries(
    pipeline: Pipeline, segmenter: WordTokenizer, terms: list[str], counts: Mapping[str, int], limit: int, least: int
) -> list[str]:
    """Entries for a user's terms, the most useful first: each term as WordPiece will see it, or else its characters.

    Those that the corpus does not use get one only if all fit within `limit`.
    """
    spelled = " ".join(word for term in terms for word in segmenter.tokenize(term))
    if pipeline.config.cuts_into_characters:
        spelled, uses = " ".join(nfkc(spelled)), Counter[str]()
        for word, count in counts.items() if terms else ():
            uses.update({char: count * times for char, times in Counter(word).items()})
        counts = uses
    parts = [part for part in dict.fromkeys(spelled.split()) if len(part) <= MAX_WORD_CHARS]
    needed = [part for part in parts if pipeline.vocabulary.id_of(part) is None]
    used = [part for part in needed if counts.get(part, 0) >= least]
    chunks = pipeline.encode(pipeline.token_lists, used, None, PLAIN)
    before = dict(zip(used, (tokens for chunk in chunks for tokens in chunk), strict=True))
    # A term that was [UNK] gains text and not tokens, so it counts as if each of its characters had been a token.
    unk_token = pipeline.vocabulary.unk_token
    gain = {part: len(part) if unk_token in tokens else len(tokens) - 1 for part, tokens in before.items()}
    used.sort(key=lambda part: -counts[part] * gain[part])
    return used + [part for part in needed if part not in gain] if len(needed) <= limit and least == 1 else used[:limit]


def missing_characters(pipeline: Pipeline, new_entries: list[str], counts: Mapping[str, int], least: int) -> list[str]:
    """The characters that make words [UNK], each in the form that is needed, the most harmful first."""
    mark = "##" if pipeline.config.subword_tokenizer_type == "wordpiece" else ""
    known = pipeline.vocabulary.all_ids().keys() | new_entries
    missing: Counter[str] = Counter()
    for word, tokens in tokens_of_words(pipeline, new_entries, list(counts)).items():
        if pipeline.vocabulary.unk_token in tokens and (len(word) <= MAX_WORD_CHARS or not mark):
            forms = {mark + char if index else char for index, char in enumerate(word)}
            missing.update(dict.fromkeys(forms - known, counts[word]))
    return sorted((form for form in missing if missing[form] >= least), key=lambda form: (-missing[form], form))


def saving_entries(
    pipeline: Pipeline, fixed: list[str], counts: Mapping[str, int], limit: int, least: int
) -> list[str]:
    """Up to `limit` entries that save the most tokens, given that the `fixed` ones are added too.

    WordPiece takes the longest entry first, so a new one can change how the rest of a word is cut. Each
    round therefore cuts the words for real, drops entries that went unused or did harm, and fills up again.
    """
    at_first = tokens_of_words(pipeline, fixed, list(counts))
    cut = {word: tokens for word, tokens in at_first.items() if len(tokens) > 1}
    counts = {word: counts[word] for word in cut}
    banned = {*pipeline.vocabulary.all_ids(), *fixed}
    chosen: list[str] = []
    for _ in range(_ROUNDS):
        room = limit - len(chosen)
        sequences = weightiest(((pieces_of(cut[word]), count) for word, count in counts.items()), limit)
        if not (more := [merge.entry for merge in best_merges(sequences, room, banned, least)]):
            break
        banned.update(more)
        chosen, cut = settled(pipeline, fixed, chosen + more, counts, least)
        if len(chosen) == limit:
            break
    return chosen


def settled(
    pipeline: Pipeline, fixed: list[str], chosen: list[str], counts: Mapping[str, int], least: int
) -> tuple[list[str], dict[str, list[str]]]:
    """Drops the `chosen` entries that are used less than `least` times, or that turn a word into [UNK].

    Also returns how the words are cut with those that remain.
    """
    unknown = [pipeline.vocabulary.unk_token]
    while True:
        cut = tokens_of_words(pipeline, fixed + chosen, list(counts))
        before = tokens_of_words(pipeline, fixed, [word for word, tokens in cut.items() if tokens == unknown])
        lost = [word for word, tokens in before.items() if tokens != unknown]
        uses = Counter[str]()
        for word, tokens in cut.items():
            for token in tokens:
                uses[token] += counts[word]
        kept = [e for e in chosen if uses[e] >= least and not any(e.removeprefix("##") in word for word in lost)]
        if kept == chosen:
            return chosen, cut
        chosen = kept


def replaced_ids(old: Pipeline, new: Pipeline, token: str) -> list[int]:
    """The old ids that `token` stands for. For a character that had none, the id of [UNK]."""
    vocabulary = old.vocabulary
    if token in new.vocabulary.added_ids or old.word_tokenizer.tokenize(token) != new.word_tokenizer.tokenize(token):
        ids: list[int] = old.encode(lambda rows: rows.lists(columns.IDS), [token], None, BARE)[0][0]  # several words
        return ids or [vocabulary.unk_id]
    # WordPiece reads "##子供" as "##子" and then "##供", just as it would inside a word.
    pieces = old.model_subwords.tokenize(token)
    if not pieces or (token.startswith("##") and len(pieces[0]) <= len("##")):
        return [vocabulary.unk_id]
    return list(map(vocabulary.id_or_unk, pieces))
