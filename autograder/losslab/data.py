"""The real data sets that scikit-learn bundles, split and scaled the same way every time.

Breast cancer: Wolberg, Street and Mangasarian. Diabetes: Efron, Hastie, Johnstone and Tibshirani.
Wine: Forina and colleagues. Digits: Alpaydin and Kaynak.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from losslab.checking.values import Array


@dataclass(frozen=True)
class Split:
    """Three quarters of the examples to train on, and a quarter held out."""

    X: Array
    y: Array
    X_held: Array
    y_held: Array
    features: list[str]


def tumours() -> Split:
    """569 breast tumours, 30 standardised measurements of their cell nuclei; 1 is malignant."""
    X, benign, features = _load("breast_cancer")
    return _split(X, 1 - benign, features)


def diabetes() -> Split:
    """442 patients, 10 standardised measurements; y is how far the disease went in a year."""
    return _split(*_load("diabetes"))


def wines() -> Split:
    """178 Italian wines, 13 standardised chemical measurements; y is the kind of grape, 0 to 2."""
    return _split(*_load("wine"))


def digits() -> Split:
    """1,797 handwritten digits as 8 x 8 pixels from 0 to 1; y is the digit."""
    X, y, features = _load("digits")
    return _split(X / 16, y, features, standardise=False)


@cache
def _load(name: str) -> tuple[Array, Array, list[str]]:
    from sklearn import datasets  # slow to import, and not every cell needs it

    loaded = getattr(datasets, f"load_{name}")()
    return loaded.data, loaded.target, [str(feature) for feature in loaded.feature_names]


def _split(X: Array, y: Array, features: list[str], standardise: bool = True) -> Split:
    # RandomState's stream is frozen, so the lectures' numbers hold in every NumPy.
    held, train = np.split(np.random.RandomState(0).permutation(len(X)), [len(X) // 4])
    if standardise:
        X = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
    return Split(X[train], y[train], X[held], y[held], features)
