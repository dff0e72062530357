import pytest
import sympy as sp
from sympy import exp, log

import losslab
from losslab import derivation
from losslab.notation import latex

x, z = losslab.symbols("x z")
a, b = losslab.symbols("a b", positive=True)
i, m = losslab.symbols("i m", integer=True, positive=True)
p, y = losslab.probabilities("y_hat"), losslab.labels("y")
P = losslab.indexed(losslab.probabilities("y_hat^i"))
HUBER = sp.Piecewise((x**2 / 2, abs(x) <= a), (a * (abs(x) - a / 2), True))


@pytest.mark.parametrize(
    ("left", "right", "status"),
    [
        (log(a * b), log(a) + log(b), "proved"),
        (log(p**y * (1 - p) ** (1 - y)), y * log(p) + (1 - y) * log(1 - p), "proved"),
        (log(1 + exp(z)), sp.Max(z, 0) + log(1 + exp(-abs(z))), "proved"),
        (log(sp.Product(P[i], (i, 1, m))), sp.Sum(log(P[i]), (i, 1, m)), "proved"),
        (sp.Sum(x - P[i], (i, 1, m)), m * x - sp.Sum(P[i], (i, 1, m)), "proved"),
        (abs(x), sp.Piecewise((x, x > 0), (-x, True)), "proved"),
        (y**2, y, "proved"),
        (log(x**2), 2 * log(x), "agrees numerically"),
        (sp.Function("f")(x), sp.Function("f")(z), "cannot tell"),
        (log(a + b), log(a) + log(b), "does not follow"),
        (abs(x), x, "does not follow"),
        (sp.sqrt(x**2), x, "does not follow"),
        (HUBER, x**2 / 2, "does not follow"),
        (sp.Sum(P[i] ** 2, (i, 1, m)), sp.Sum(P[i], (i, 1, m)) ** 2, "does not follow"),
        (sp.Sum(P[i], (i, 1, m)), sp.Sum(P[i], (i, 2, m)), "does not follow"),
        (x, x + sp.Rational(1, 10**15), "does not follow"),
    ],
)
def test_each_kind_of_step(left, right, status):
    assert losslab.steps(left, right).status == status


def test_a_difference_outside_the_sampled_range_is_never_called_proved():
    assert losslab.steps(x, sp.Piecewise((x, x < 10**6), (0, True))).status != "proved"


def test_the_first_wrong_line_is_marked_with_a_true_counterexample(capsys):
    chain = losslab.steps((x + 1) ** 2, x**2 + 2 * x + 1, x**2 + 1, x)
    witness = chain.lines[2].witness
    assert (chain.first_wrong, chain.lines[3].status, bool(chain)) == (3, "", False)
    assert float((x**2 + 1).subs(witness.point)) == float(witness.right) != float(witness.left)
    assert "At x = " in capsys.readouterr().out
    with pytest.raises(AssertionError):
        chain.qed()


def test_where_limits_a_symbol_and_a_gap_waits():
    assert losslab.steps(HUBER, a * x - a**2 / 2, where={x: (a, sp.oo)}).status == "proved"
    assert losslab.steps(x, ..., x).status == "to do"


def test_a_proof_that_never_ends_is_abandoned(monkeypatch):
    def for_ever(*_):
        while True:
            pass

    monkeypatch.setattr("losslab.algebra.comparing.is_zero", for_ever)
    monkeypatch.setattr(derivation, "SECONDS_A_LINE", 2)
    assert losslab.steps(2 * (x + 1) * x, 2 * x**2 + 2 * x).status == "agrees numerically"


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (1 / (1 + exp(-z)), r"\frac{1}{1 + e^{- z}}"),
        (p - y, r"\hat{y} - y"),
        (y * log(p), r"y \log \hat{y}"),
        (-sp.Sum(P[i], (i, 1, m)) / m, r"- \frac{1}{m} \sum_{i=1}^{m} \hat{y}^{(i)}"),
        (losslab.symbols("Theta_10^2") ** 2, r"\big(\Theta_{10}^{(2)}\big)^{2}"),
        (losslab.symbols("lam") * a / (2 * m), r"\frac{\lambda a}{2 m}"),
        ((x + 1) * sp.Sum(P[i], (i, 1, m)), r"\left(1 + x\right) \sum_{i=1}^{m} \hat{y}^{(i)}"),
        (x - (z + 1) ** 2, r"x - \left(1 + z\right)^{2}"),
    ],
)
def test_notation(expression, text):
    assert latex(expression) == text
