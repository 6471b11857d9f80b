"""The usual ways to run logistic regression, as sentences."""

from synth.families.linear.algorithm import LogisticRegression
from synth.families.linear.scaling import MaxAbs, TfIdf
from synth.families.preparation import Balanced
from synth.language.components import preset

preset("logistic", LogisticRegression(), "Ridge logistic regression on standardised columns.")
preset(
    "balanced_logistic",
    LogisticRegression(scaling=MaxAbs(), class_weights=Balanced()),
    "Ridge logistic regression on columns scaled to at most 1, with balanced classes.",
)
preset(
    "text_logistic",
    LogisticRegression(scaling=TfIdf(), c=10.0, class_weights=Balanced()),
    "Ridge logistic regression on TF-IDF, with balanced classes.",
)
preset(
    "sparse_logistic",
    LogisticRegression(c=0.1, l1_share=1.0),
    "Lasso logistic regression on standardised columns.",
)
