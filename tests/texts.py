"""Generated messages, and texts that are awkward to split into words."""

from itertools import product
from string import ascii_lowercase

import numpy as np
import pandas as pd

FILLERS = "the we you call today about order please thanks see later home soon again back with".split()  # noqa: SIM905
CLUES = ["claim", "prize", "café", "οδος", "İzmir", "straße", "ǆep", "x_1", "日本", "value", "unknown"]
SIGNS = "?!\"'\\%*[^£≠😀😁;"

AWKWARD = [
    *("CLAIM it", "a claim.", "claims", "reclaim", "claim_", "claim2", "éclaim", "claimé", "claim²", "'claim'"),
    *("claim\nprize", "claim\n", "x\tClAiM\u00a0y", "claim\u2014now", "claim😀", "𝐀claim", "cl aim", "%", "[c]*\\"),  # noqa: RUF001
    *("CAFÉ", "cafe", "cafés", "ΟΔΟΣ", "οδοσ", "ΟΔΟΣ.ΚΑΙ", "İZMIR", "İZMİR", "izmir", "Izmir", "STRASSE", "STRAẞE"),  # noqa: RUF001
    *(
        "ǅep",
        "ǄEP",
        "X_1",
        "xa1",
        "日本、",
        "日本語",
        "#VALUE!",
        "a #VALUE!",
        " unknown ",
        "Unknown",
        "?",
        "",
        " ",
        None,
    ),
]
REPEATED = [
    *("claim claim", "Claim,CLAIM;claim", "claimclaim claim reclaim claim", "prize claim prize", "claim " * 40),
    *("İZMIR İzmir izmir", "ΟΔΟΣ οδοσ οδος", "日本、日本 日本語", "STRAẞE😀straße", "unknown unknown", "ǅep ǄEP ǆep"),
    *(f"{'é' * shift} claim claim{'.' * shift}claim" for shift in range(1, 12)),
]
PUNCTUATED = [
    *(SIGNS, "why?? ?", "?", " ? ", "😀😀", "😁", "a_b", "1", "1 2,3", "1.25", "x12y345z", "12 12 12", "1234", "12345"),
    *("123456", "0" * 23, "12345 12345-1234567890", "٣٤ ²", "£100\n2024", "", None),
    *(f"{'é' * shift}123456{'.' * shift}7" for shift in range(1, 9)),
]
DECOMPOSED = ["cafe\u0301", "claim\u0301", "prize\u0301", "I\u0307zmir"]
DECOMPOSED_SIGNS = ["a =\u0338 b", "what\u037e"]


def messages(n_rows=240, seed=0):
    """A message is spam if it has one of the `CLUES`, or if its amount is large. Each names a different person."""
    random = np.random.default_rng(seed)
    clues = random.permutation(np.resize([*CLUES, *[""] * len(CLUES)], n_rows))
    texts = [f"{' '.join(random.choice(FILLERS, 5))} {clue} for Person{row}" for row, clue in enumerate(clues)]
    X = pd.DataFrame({"amount": random.normal(size=n_rows).round(2), "message": texts})
    X["channel"] = random.choice(["sms", "web", "mail"], n_rows)
    return X, np.where((clues != "") | (X["amount"] > 1.5), "spam", "ham")


def repetitions(n_rows=200):
    """A message is spam if it says "claim" more than once."""
    random = np.random.default_rng(0)
    counts = random.choice(5, n_rows, p=[0.55, 0.2, 0.1, 0.1, 0.05])
    names = map("".join, product(ascii_lowercase, repeat=3))
    texts = [" ".join([*random.choice(FILLERS, 6), *["claim"] * count, next(names)]) for count in counts]
    return rows_with(texts), np.where(counts > 1, "spam", "ham")


def punctuated(n_rows=300):
    """Each of the `SIGNS` and each length of number, in half of the messages, adds to the odds of spam."""
    random = np.random.default_rng(0)
    marks = [*SIGNS, "7", "12", "345", "2024", "0123456"]
    has = random.random((n_rows, len(marks))) < 0.5
    texts = [" ".join([*random.choice(FILLERS, 8), *np.compress(row, marks)]) for row in has]
    return rows_with(texts), np.where(has.sum(axis=1) > len(marks) / 2, "spam", "ham")


def rows_with(texts):
    return pd.DataFrame({"amount": 0.0, "message": pd.Series(texts, dtype=object), "channel": "sms"})
