"""Chooses the forms of characters for WordPiece and BPE: 京 starts a word, and ##京 continues one."""

from collections import Counter
from typing import NamedTuple

from jatok.training.alphabet import character_counts, share_for_characters
from jatok.training.job import Job


class Forms(NamedTuple):
    kept: list[str]
    spare: list[str]  # the alphabet's other forms, the most useful first
    words: dict[str, int]  # those that the kept forms can spell


def in_id_order(forms: list[str]) -> list[str]:
    return sorted(forms, key=lambda form: (len(form), form))


def _in_both_forms(alphabet: list[str]) -> list[str]:
    return [*alphabet, *(f"##{char}" for char in alphabet)]


def choose_forms(job: Job) -> Forms:
    """Every character in its plain form, and with ## if the corpus has it so. If they do not fit, the most frequent."""
    alphabet, words = job.alphabet_and_words()
    totals, starts = Counter(character_counts(words)), Counter[str]()
    for word, count in words.items():
        starts[word[0]] += count
    # tokenizers' BPE trainer always gives a character its plain form, so there that form must rank first.
    counts = Counter(totals if job.options.algorithm == "bpe" else starts)
    counts.update({f"##{char}": count for char, count in (totals - starts).items()})

    required = _in_both_forms(sorted(job.initial_alphabet.intersection(alphabet)))
    room = job.room_after(required)
    others = set(_in_both_forms(alphabet)).difference(required, job.reserved)
    ranked = sorted(others, key=lambda form: (-counts[form], len(form), -totals[form[-1]], form))
    wanted = sum(len(form) == 1 or counts[form] > 0 for form in ranked)
    taken = wanted if wanted <= room else share_for_characters(room)
    kept = {*required, *ranked[:taken], *(token for token in job.reserved if counts[token])}
    if taken < wanted:
        is_continued = {form[-1] for form in kept if len(form) > 1}.issuperset
        words = {word: count for word, count in words.items() if word[0] in kept and is_continued(word[1:])}
    if not words and not job.has_words:
        raise ValueError(
            "Without a word tokenizer each text is one word, and each has a character that there is no room for. "
            "Choose one with `word=`, or raise `vocab_size` and `alphabet_limit`."
        )
    if not words:
        raise job.options.alphabet_too_large(job.options.size - room + wanted)
    return Forms(in_id_order(list(kept)), ranked[taken:], words)
