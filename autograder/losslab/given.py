"""What later lectures need from earlier ones, built by other routes than the exercises take."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit, rel_entr

from losslab.checking.running import answering
from losslab.checking.values import Array

sigmoid = expit


def _no_answer_to(*exercises: str) -> None:
    if answering.get() in exercises:
        raise RuntimeError("losslab.given is for later lectures. Write this one yourself.")


def surprise(y_hat: Any, y: Any) -> Array:
    """Each prediction's divergence from its 0/1 label, which equals its cross-entropy loss."""
    _no_answer_to("bce_loss", "bce_cost", "k_output_cost")
    return np.asarray(rel_entr(y, y_hat) + rel_entr(1 - y, 1 - y_hat))


def bce_cost(y_hat: Array, y: Array) -> float:
    """Lecture 01's cost."""
    return float(np.average(surprise(y_hat, y)))


def forward(X: Array, weights: Sequence[Array], biases: Sequence[Array]) -> Array:
    """Lecture 05's forward pass, one logistic unit at a time."""
    _no_answer_to("layer", "forward")
    if len(weights) == 0:
        return X
    units = zip(np.transpose(weights[0]), biases[0], strict=True)
    outputs = np.array([expit(np.dot(X, incoming) + bias) for incoming, bias in units])
    return forward(outputs.T, weights[1:], biases[1:])


def network_cost(
    weights: Sequence[Array], biases: Sequence[Array], X: Array, Y: Array, lam: float
) -> float:
    """Lecture 06's cost, as a negative log-posterior for each example."""
    _no_answer_to("network_cost", "theta_cost")
    flat = np.concatenate(weights, axis=None)
    evidence = surprise(forward(X, weights, biases), Y).sum()
    return float((evidence + lam * np.vdot(flat, flat) / 2) / len(X))


def in_theta_form(weights: Sequence[Array], biases: Sequence[Array]) -> list[Array]:
    """Lecture 05's other notation, one unit's row at a time."""
    _no_answer_to("to_theta")
    return [
        np.array([[bias, *incoming] for bias, *incoming in zip(b, *W, strict=True)])
        for W, b in zip(weights, biases, strict=True)
    ]
