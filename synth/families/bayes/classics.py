"""The classic Bayesian classifiers, as sentences."""

from synth.contract import Algorithm
from synth.families.bayes.naive import NaiveAlgorithm
from synth.families.bayes.network import Network
from synth.families.bayes.searches import K2, HillClimbing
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
    "bayes_net": ("Naive Bayes on discretised columns, as Weka's default BayesNet has it.", Network.name),
    "tan": ("Tree-augmented naive Bayes.", f"{Network.name}(search=tan(score=entropy))"),
    "k2": ("A network found by K2, with up to three parents.", f"{Network.name}(search={K2.name})"),
    "hill_climber": (
        "A network found by hill climbing on MDL, with up to three parents.",
        f"{Network.name}(search={HillClimbing.name}(score=mdl))",
    ),
}

for _name, (_summary, _sentence) in _CLASSICS.items():
    preset(_name, compile_sentence(_sentence, Algorithm), _summary)
