"""The words and pseudo-words of a text. Exported Python copies this, so it uses only the standard library."""

import re
import unicodedata
from collections import Counter

NUMBERS = ("1-digit number", "2-digit number", "3-digit number", "4-digit number", "5+ digit number")
"""A pseudo-word for each length of a run of digits."""


def words_in(text: str) -> Counter[str]:
    """Counts the runs of two or more letters, digits or underscores, in lower case: the tokens of scikit-learn."""
    return Counter(map(str.lower, re.findall(r"\w\w+", unicodedata.normalize("NFC", text))))


def pseudo_words_in(text: str) -> Counter[str]:
    """Counts each sign, and the numbers of each length. Most numbers are too rare to be used as words."""
    text = unicodedata.normalize("NFC", text)
    found = Counter(filter(is_sign, re.findall(r"[^\w\s]", text)))
    found.update(NUMBERS[min(len(digits), len(NUMBERS)) - 1] for digits in re.findall("[0-9]+", text))
    return found


def bag_of(text: str) -> Counter[str]:
    """All that a model may count in a text."""
    return words_in(text) + pseudo_words_in(text)


def is_sign(text: str) -> bool:
    """Whether it is one punctuation mark or symbol, such as an emoji, that no word may hold."""
    return len(text) == 1 and text != "_" and unicodedata.category(text)[0] in "PS"


def is_pseudo_word(text: str) -> bool:
    return text in NUMBERS or is_sign(text)


def is_word(text: str) -> bool:
    """Whether `words_in` could give it. The lower case of İ has a combining dot, which no other word has."""
    return text == text.lower() and bool(re.fullmatch(r"\w\w+", text.replace("İ".lower(), "İ")))
