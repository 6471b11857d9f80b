"""scikit-learn's ensembles of trees."""

import math
from typing import Any

import numpy as np

from synth.families.wrappers.algorithm import Task, Wrapped
from synth.language.components import bounded, component

_BINS = 63


@component
class Forest(Wrapped):
    """A random forest, or with `random_cuts` extremely randomised trees. A node tries columns ** `breadth` columns."""

    trees: int = bounded(default=100, low=1)
    random_cuts: bool = False
    breadth: float = bounded(default=0.5, low=0, high=1)
    min_rows: int = bounded(default=1, low=1)
    entropy: bool = False

    def build(self, task: Task) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

        return (ExtraTreesClassifier if self.random_cuts else RandomForestClassifier)(
            self.trees,
            criterion="entropy" if self.entropy else "gini",
            max_features=round(task.width**self.breadth),
            min_samples_leaf=self.min_rows,
            n_jobs=1,
            random_state=task.seed,
        )

    def fit_work(self, task: Task) -> float:
        tried = task.n_entries * math.pow(task.width, self.breadth - 1) + task.n_rows
        return self.trees * (7e5 + (12 if self.random_cuts else 30) * tried * math.log2(task.n_rows))

    def size_of(self, estimator: Any) -> int:
        return sum(tree.tree_.node_count // 2 for tree in estimator.estimators_)

    def row_work(self, estimator: Any) -> float:
        return 150 * self.trees


@component
class GradientTrees(Wrapped):
    """Gradient boosting on histograms. Each of the `rounds` adds a tree, or one for each of three or more classes."""

    rounds: int = bounded(default=100, low=1)
    rate: float = bounded(default=0.1, low=0.001, high=1)
    leaves: int = bounded(default=31, low=2)
    min_rows: int = bounded(default=20, low=1)
    l2: float = bounded(default=0.1, low=0)
    column_share: float = bounded(default=1.0, low=0.01, high=1)

    needs_dense = True
    precision = np.float64

    def build(self, task: Task) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(
            max_iter=self.rounds,
            learning_rate=self.rate,
            max_leaf_nodes=self.leaves,
            min_samples_leaf=self.min_rows,
            l2_regularization=self.l2,
            max_features=self.column_share,
            max_bins=_BINS,
            categorical_features=None,
            early_stopping=False,
            random_state=task.seed,
        )

    def adapt(self, task: Task) -> Task:
        """Round each column to a value per bin. With weights, scikit-learn would sort it anew for every bin."""
        if task.weights is None:
            return task
        cells = task.cells.copy()
        for column, ordered in zip(cells.T, np.sort(task.cells.T), strict=True):
            if np.count_nonzero(np.diff(ordered)) >= _BINS:
                levels = ordered[np.linspace(0, task.n_rows - 1, _BINS).astype(int)]
                column[:] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, column)]
        return task._replace(cells=cells)

    def fit_work(self, task: Task) -> float:
        leaves = min(self.leaves, 1 + task.n_rows / self.min_rows)
        tree = 2e5 + leaves * (3e4 + 500 * task.width) + (task.n_entries + 20 * task.n_rows) * math.log2(leaves)
        return 3e5 * task.width + 100 * task.n_entries + self.rounds * (task.n_classes - (task.n_classes == 2)) * tree

    def size_of(self, estimator: Any) -> int:
        # Each tree's tests, and a value in each of its leaves. scikit-learn has no public view of them.
        return sum(len(tree.nodes) for trees in estimator._predictors for tree in trees)

    def row_work(self, estimator: Any) -> float:
        return float(40 * self.rounds * estimator.n_trees_per_iteration_)
