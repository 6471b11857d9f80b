"""Settings of the wrapped classifiers that are strong on most data, and fast enough to try first."""

from synth.families.wrappers.forests import Forest, GradientTrees
from synth.families.wrappers.margins import LinearSupportVectors, SupportVectors
from synth.families.wrappers.scaling import MinMax, UnitRows
from synth.families.wrappers.vectors import Discriminant, Neighbours, Perceptron
from synth.language.components import preset

preset("random_forest", Forest(trees=30), "A random forest of 30 trees.")
preset("extra_trees", Forest(trees=30, random_cuts=True, breadth=0.7), "30 extremely randomised trees.")
preset(
    "gradient_boosting",
    GradientTrees(rounds=30, rate=0.2, leaves=16, min_rows=10),
    "30 rounds of gradient boosting, with trees of 16 leaves.",
)
preset("svm", SupportVectors(cost=3.0), "A support vector machine with a Gaussian kernel.")
preset(
    "linear_svm", LinearSupportVectors().changed(scale=UnitRows()), "A linear support vector machine, scaled for text."
)
preset("knn", Neighbours().changed(scale=MinMax()), "The five nearest neighbours, weighed by inverse distance.")
preset("mlp", Perceptron(epochs=30), "A neural network with 64 hidden units.")
preset("lda", Discriminant(), "Linear discriminant analysis, with a little shrinkage.")
