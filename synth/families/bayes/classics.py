"""The classic Bayesian classifiers, as sentences."""

from synth.contract import Algorithm
from synth.families.bayes.naive import NaiveAlgorithm
from synth.language.compiling import compile_sentence
from synth.language.components import preset

_CLASSICS = {
    "naive_bayes": (
        "Naive Bayes with normal numeric columns, as Weka's NaiveBayes has it.",
        f"{NaiveAlgorithm.name}(likelihood=rounded_gaussian)",
    ),
    "multinomial_nb": (
        "Multinomial naive Bayes, for word counts.",
        f"{NaiveAlgorithm.name}(likelihood=multinomial(alpha=1))",
    ),
}

for _name, (_summary, _sentence) in _CLASSICS.items():
    preset(_name, compile_sentence(_sentence, Algorithm), _summary)
