"""A scikit-learn selector. It needs the `sklearn` extra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from indep16.api.arrays import as_table
from indep16.api.screening import ScreenResult, in_column_order, screen
from indep16.auditing.detectors import varying
from indep16_device.layout.weights import FEWEST


class IndependentFeatures(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps features among which `indep16.screen` finds no dependence, or the `k` least dependent.

    `priority` is a number for each feature, or a function of (X, y) such as `f_classif` that gives
    them. The other parameters are `screen`'s; rows are taken as shuffled unless `ordered` is set.
    After `fit`, `result_` is the whole result, or None for a single feature.

    >>> X = np.random.default_rng(1).normal(size=(20, 3))
    >>> X[:, 2] = X[:, 0] ** 2
    >>> IndependentFeatures(priority=[3, 2, 1]).fit(X).get_feature_names_out().tolist()
    ['x0', 'x1']
    """

    result_: ScreenResult | None

    def __init__(
        self,
        alpha: float = 0.05,
        *,
        k: int | None = None,
        priority: Any = None,
        max_correlation: float | None = None,
        ordered: bool = False,
        seed: int = 0,
    ) -> None:
        self.alpha, self.k, self.priority = alpha, k, priority
        self.max_correlation, self.ordered, self.seed = max_correlation, ordered, seed

    def fit(self, X: Any, y: Any = None) -> "IndependentFeatures":
        if hasattr(X, "iloc") and X.ndim == 2:  # ordered categories, and integers beyond a float's
            X = type(X)(as_table(X).values, columns=X.columns)
        values = validate_data(self, X, ensure_all_finite="allow-nan", ensure_min_samples=FEWEST)
        if values.shape[1] == 1:
            self.result_, self.support_ = None, varying(values.astype(float))
            return self
        priority = self.priority
        if callable(priority):
            scores = priority(values, y)
            priority = np.nan_to_num(
                scores[0] if isinstance(scores, tuple) else scores, nan=-np.inf
            )
        names = getattr(self, "feature_names_in_", [str(i) for i in range(values.shape[1])])
        priority = in_column_order(priority, names)
        result = screen(values, self.alpha, self.seed, self.ordered, priority, self.max_correlation)
        result.names = list(names)
        kept = result.keep if self.k is None else result.least_dependent(self.k)
        self.result_, self.support_ = result, np.isin(np.arange(values.shape[1]), kept)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
