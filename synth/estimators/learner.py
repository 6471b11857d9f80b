"""One algorithm as a scikit-learn classifier."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from synth.contract import Context, Model
from synth.contract.documents import unseen_words_caution
from synth.contract.monotone import require_monotone
from synth.data.monotone import MonotoneSource, as_given, constrained, read_monotone
from synth.data.schema import Schema
from synth.data.training import Keep
from synth.errors import SynthWarning
from synth.estimators.inputs import Classifier, seed_from
from synth.estimators.inspection import importances_by_input, terms_frame
from synth.estimators.naming import renamed, without_unused_words
from synth.estimators.notebooks import NotebookDisplay
from synth.estimators.tuning import TunableAlgorithm, compile_algorithm
from synth.kernels.core.budget import Budget
from synth.language.compiling import spell
from synth.models.predictions import Predictions
from synth.render.html import picture
from synth.render.text import describe


class Learner(NotebookDisplay, Classifier, TunableAlgorithm):
    """A classifier that runs one algorithm.

    Parameters
    ----------
    algorithm : str
        A classic's name, such as "j48", or any sentence. `set_params` also takes its arguments, at any depth, as in
        `prune__confidence=0.1`, and rewrites the sentence. So `GridSearchCV` can tune them.
    monotone : dict or None
        For two classes, the columns with which the probability of `classes_[1]` must never fall (1) or never rise
        (-1), by name or position, as in {"income": -1}. An algorithm that cannot keep this is refused.
    keep : str, int or list
        The names or positions of columns to take as they are even if they look like identifiers or free text, or "*"
        for all. Other identifiers are left out, with a warning, and `predict` takes data with or without them.
    text : str, int or list
        The names or positions of columns to learn from by their words, besides those that look like free text.
    random_state : int, RandomState or None
        Seeds the algorithms that hold rows out or draw at random.

    Attributes
    ----------
    algorithm_ : str
        The sentence, with every argument spelt out.
    classes_ : ndarray
        The labels, sorted. `predict_proba` has a column for each.
    size_ : int
        The model's tests and conditions, plus its non-zero parameters.
    feature_importances_ : ndarray
        Each input column's share in the model's decisions. A model with scikit-learn parts lacks it.
    terms_ : DataFrame
        Only for an additive model: a row for each non-zero weight, with its term, class, weight and if_missing.
    """

    def __init__(
        self,
        algorithm: str = "j48",
        *,
        monotone: MonotoneSource | None = None,
        keep: Keep = (),
        text: Keep = (),
        random_state: Any = 0,
    ) -> None:
        self.algorithm = algorithm
        self.monotone = monotone
        self.keep = keep
        self.text = text
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, order: Any = None) -> Self:
        """Learn a model. A row's weight counts as that many rows. Hold-outs keep each of the `groups` whole.

        `order` is as for `SynthClassifier.fit`: the steps `calibrate` and `decide` then judge by later rows.
        """
        algorithm = compile_algorithm(self.algorithm)
        if read_monotone(self.monotone):
            require_monotone(algorithm)
        dataset = self._read_training(
            X, y, sample_weight, groups, order, sort=algorithm.reads_sorted_columns, group_copies=algorithm.splits_rows
        )
        dataset = constrained(dataset, self.monotone)
        if caution := unseen_words_caution(algorithm, dataset):
            warnings.warn(caution, SynthWarning, stacklevel=2)
        seed = seed_from(self.random_state)
        context = Context(seed).with_data(dataset.schema, dataset.timeline)
        model = algorithm.fit(dataset.sample, context).counted(dataset.sample, Budget())
        return self._adopt(spell(algorithm), dataset.schema, model, seed)

    def _adopt(self, sentence: str, schema: Schema, model: Model, seed: int | None) -> Self:
        self.algorithm_ = sentence
        self._schema = without_unused_words(schema, model)
        self._model = model
        self._seed = seed
        self.classes_ = schema.sorted_classes()
        self.size_ = model.size
        self.n_features_in_ = len(names := schema.input_names())
        if schema.has_names:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        check_is_fitted(self, "algorithm_")
        return importances_by_input(self._model, self._schema)

    @property
    def terms_(self) -> pd.DataFrame:
        check_is_fitted(self, "algorithm_")
        return terms_frame(self._model, self._schema)

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self, "algorithm_")
        return Predictions(self._model, self._schema, self._read_features(X, self._schema))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability of each of `classes_`."""
        return self._predictions(X).sorted_shares()

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's likeliest class, unless the model has a cut-off of its own, which `describe` then gives."""
        labels = self._predictions(X).sorted_labels()
        return np.asarray(self.classes_[labels])

    def describe(self, feature_names: Iterable[object] | None = None) -> str:
        """The whole model as text, in the data's own names, or in these: `pipeline[:-1].get_feature_names_out()`."""
        check_is_fitted(self, "algorithm_")
        return describe(self._model, self._schema if feature_names is None else renamed(self._schema, feature_names))

    def _picture(self) -> str:
        """The model as a fragment of HTML."""
        return picture(self._model, self._schema)

    def _fitted_html(self) -> str:
        return self._picture() if "_model" in vars(self) else ""


def fitted_learner(sentence: str, schema: Schema, model: Model, seed: int | None) -> Learner:
    return Learner(sentence, monotone=as_given(schema) or None, random_state=seed)._adopt(sentence, schema, model, seed)
