from .budget import Budget
from .rulebook import RuleBook
from .sample import Sample
from .splitter import _SplitOptions

def learn(
    sample: Sample, options: _SplitOptions, confidence: float, most_rules: int, longest: int, budget: Budget
) -> RuleBook: ...
