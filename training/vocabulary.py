"""Chooses the words that get a meaning: common ones in each language, and the corpus's jargon."""

from collections import Counter

from wordfreq import top_n_list, zipf_frequency

from bridge import split_runs

COMMON_WORDS = {
    "en": 19_000, "zh": 8_000, "ru": 6_000, "es": 6_000, "pt": 6_000,
    "de": 4_000, "fr": 4_000, "ja": 3_000, "ko": 2_000,
}  # fmt: skip
OTHER_LATIN_LANGUAGES = ("de", "es", "fr", "it", "pt", "tr", "vi")
UNSPACED_LANGUAGES = ("ja", "ko", "zh")
FIRST_UNSPACED_LETTER = "\u3041"
MIN_JARGON_PROMPTS = 2
MIN_INFLECTED_CHARS = 7
ENDING_CHARS = 2
# Jargon is borrowed everywhere, so a word is English unless it is five times commoner elsewhere.
ENGLISH_ZIPF_ALLOWANCE = 0.7


def choose_vocabulary(prompts: list[str]) -> dict[str, str]:
    """Each entry as the tokeniser will find it, and the whole word that gives it its meaning."""
    common = [word for language, count in COMMON_WORDS.items() for word in top_n_list(language, count)]
    reachable = [word for word, runs in zip(common, split_runs(common)) if runs == [word]]
    uses = Counter(run for runs in split_runs(prompts) for run in set(runs))
    jargon = [
        run for run, count in uses.items() if count >= MIN_JARGON_PROMPTS and run < FIRST_UNSPACED_LETTER
    ]
    words = [
        word for word in [*reachable, *sorted(jargon), *sorted(_unspaced_jargon(prompts))] if word.isalpha()
    ]

    vocabulary = {word: word for word in words if not _is_inflected(word)}
    for word in filter(_is_inflected, words):
        vocabulary.setdefault(word[:-ENDING_CHARS], word)
    return dict(sorted(vocabulary.items()))


def _is_inflected(word: str) -> bool:
    """Such a word is stored without its ending, so that one entry serves all its forms."""
    return len(word) >= MIN_INFLECTED_CHARS and word < FIRST_UNSPACED_LETTER and not is_english(word)


def _unspaced_jargon(prompts: list[str]) -> set[str]:
    """Where no spaces mark the words, a dictionary tells which stretches of the corpus are words."""
    dictionary = {word for language in UNSPACED_LANGUAGES for word in top_n_list(language, 60_000)}
    runs = [run for runs in split_runs(prompts) for run in runs if run >= FIRST_UNSPACED_LETTER]
    stretches = {
        run[start : start + length] for run in runs for start in range(len(run)) for length in (1, 2, 3, 4)
    }
    return stretches & dictionary


def is_english(word: str) -> bool:
    if not word.isascii():
        return False
    elsewhere = max(zipf_frequency(word, language) for language in OTHER_LATIN_LANGUAGES)
    return zipf_frequency(word, "en") + ENGLISH_ZIPF_ALLOWANCE >= elsewhere
