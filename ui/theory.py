"""The ideas of the theory page. Each turns one slider's value into numbers and pictures."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import engine

from .charts import style
from .charts import theory as charts
from .charts.figure import Figure
from .charts.mixture import Array
from .fields import Field, Real, Whole
from .text import t

Toy = engine.lessons.Toy
toy_mixture = engine.lessons.toy_mixture

_SHORT, _TALL = 200, 310
_JENSEN_X = 4.4
_CLOSED = 0.0005  # a gap that shows as 0.000
_FIRST_GUESS = 0.8
_ITERATIONS = 200


class Scene(NamedTuple):
    facts: dict[str, Any]
    figures: list[Figure]
    reading: str = "now"  # the key of the sentence that reports the facts


class Idea(NamedTuple):
    """Its wording is under "theory.NAME"."""

    slider: Field[Any]
    formulas: tuple[str, ...]
    scene: Callable[[Any], Scene]
    experiment: str  # that puts it to the test


def _guessed(toy: Toy, guess: float) -> Figure:
    """The rows, shared out as the E-step at this guess shares them."""
    mixture = toy_mixture(guess)
    shares = engine.evaluate(mixture, toy.rows, probabilities=True).probabilities
    return charts.rows_chart(toy.rows, shares, mixture, _SHORT)


def _likelihood(curve: Array) -> Figure:
    return charts.over_means(t("charts.log_likelihood"), curve, charts.LIKELIHOOD, _TALL)


def _mixture(weight: float) -> Scene:
    toy, mixture, height = Toy.drawn(weight=weight), toy_mixture(weight=weight), _TALL - 55
    known = charts.rows_chart(toy.rows, np.eye(2)[toy.labels], mixture, height)
    seen = charts.add_density(charts.rows_chart(toy.rows, None, None, height), mixture)
    return Scene({"rows": len(toy.rows), "bump": int(toy.labels.sum())}, [known, seen])


def _latent(x: float) -> Scene:
    mixture = toy_mixture()
    sheet = engine.playback.worksheet(mixture, np.array([[x]]))
    background, bump = np.exp(sheet.log_products[0]).tolist()
    facts = {"x": x, "background": background, "bump": bump, "share": sheet.responsibilities[0, 1]}
    above = charts.rows_chart(Toy.drawn().rows, None, mixture, _TALL - 55)
    return Scene(
        facts, [charts.add_rule(above, x), charts.responsibility_chart(mixture, x, _TALL - 55)]
    )


def _q_function(guess: float) -> Scene:
    toy = Toy.drawn()
    both = toy.climb(guess, 1)
    heights = toy.q_function(guess, both)
    figure = charts.over_means("Q", toy.q_function(guess, charts.MEANS), charts.BOUND, _TALL)
    charts.add_dot(figure, guess, heights[0], style.NEUTRAL, t("theory.guess"), "bottom center")
    charts.add_dot(figure, both[1], heights[1], charts.BOUND, t("theory.next_guess"))
    facts = {"guess": guess, "held": toy.e_step(guess).counts[1], "peak": both[1]}
    return Scene(facts, [_guessed(toy, guess), figure])


def _jensen(q: float) -> Scene:
    found = engine.lessons.jensen(toy_mixture(), _JENSEN_X, np.array([1 - q, q]))
    facts = {
        "x": _JENSEN_X,
        "gap": found.log_of_mean - found.mean_of_logs,
        "posterior": found.posterior[1],
    }
    reading = "closed" if facts["gap"] < _CLOSED else "now"
    return Scene(facts, [charts.jensen_chart(found, _SHORT + _TALL)], reading)


def _bound(guess: float) -> Scene:
    toy = Toy.drawn()
    both = toy.climb(guess, 1)
    (touch, above), (_, peak) = toy.log_likelihoods(both), toy.bound(guess, both)
    figure = charts.add_bound(
        _likelihood(toy.log_likelihoods(charts.MEANS)), toy.bound(guess, charts.MEANS)
    )
    charts.add_dot(figure, guess, touch, charts.LIKELIHOOD, t("theory.guess"), "top left")
    charts.add_dot(figure, both[1], peak, charts.BOUND)
    facts = {"touch": touch, "next": both[1], "peak": peak, "above": above}
    return Scene(facts, [_guessed(toy, guess), charts.add_rule(figure, both[1])])


def _climb(half: int) -> Scene:
    """Half-step 1 is the first E-step. Heights are those of the bound in force."""
    toy, rounds, is_m = Toy.drawn(), (half + 1) // 2, half % 2 == 0
    path = toy.climb(_FIRST_GUESS, rounds)
    figure = _likelihood(toy.log_likelihoods(charts.MEANS))
    means, heights = [], []
    for done, guess in enumerate(path[:-1]):
        charts.add_bound(figure, toy.bound(guess, charts.MEANS), faded=done < rounds - 1)
        means += path[done : done + 2].tolist()
        heights += toy.bound(guess, path[done : done + 2]).tolist()
    means, heights = means[:half], heights[:half]
    charts.add_dot(charts.add_path(figure, means, heights), means[-1], heights[-1], style.colour(4))
    top = figure.data[0]["y"].max()
    figure.arrange(
        xaxis={"range": [_FIRST_GUESS - 0.5, 4.2]}, yaxis={"range": [heights[0] - 20, top + 10]}
    )
    facts = {
        "iteration": rounds,
        "mean": means[-1],
        "bound": heights[-1],
        "gain": heights[-1] - heights[-2:][0],
        "likelihood": toy.e_step(means[-1]).log_likelihood,
    }
    old = toy_mixture(path[-2])
    shares = engine.evaluate(old, toy.rows, probabilities=True).probabilities
    above = charts.rows_chart(toy.rows, shares, toy_mixture(means[-1]), _SHORT)
    return Scene(facts, [above, figure], "m" if is_m else "e")


def _promise(start: float) -> Scene:
    toy = Toy.drawn(decoys=80)
    curve, path = toy.log_likelihoods(charts.MEANS), toy.climb(start, _ITERATIONS)
    heights = toy.log_likelihoods(path)
    summit = toy.climb(charts.MEANS[curve.argmax()], _ITERATIONS)[-1]
    best = toy.e_step(summit).log_likelihood
    figure = charts.add_path(_likelihood(curve), path[:40].tolist(), heights[:40].tolist())
    charts.add_dot(figure, start, heights[0], style.NEUTRAL, t("theory.start"), "bottom center")
    charts.add_dot(figure, path[-1], heights[-1], style.colour(4), t("theory.end"))
    facts = {"start": start, "end": path[-1], "height": heights[-1], "short": best - heights[-1]}
    reading = "now" if abs(path[-1] - summit) < 0.1 else "lower"
    return Scene(facts, [_guessed(toy, path[-1]), figure], reading)


_GUESS = Real("mu", 1.0, -5.0, 6.0, 0.1, text="theory.mu")
_N = r"\mathcal N"
IDEAS = {
    "mixture": Idea(
        Real("weight", 0.4, 0.05, 0.95, 0.05, text="theory.weight"),
        (rf"p(x)=\sum_k \pi_k\,{_N}(x\mid\mu_k,\sigma_k^2)",),
        _mixture,
        "mixture-or-kernels",
    ),
    "latent": Idea(
        Real("at", 1.5, -6.0, 8.0, 0.1, text="theory.at"),
        (rf"\gamma_k(x)=p(z=k\mid x)=\frac{{\pi_k\,{_N}_k(x)}}{{\sum_j \pi_j\,{_N}_j(x)}}",),
        _latent,
        "move-the-ball",
    ),
    "q": Idea(
        _GUESS,
        (rf"Q(\theta\mid\theta')=\sum_n\sum_k \gamma'_{{nk}}\,\ln\big[\pi_k\,{_N}_k(x_n)\big]",),
        _q_function,
        "three-frames",
    ),
    "jensen": Idea(
        Real("q", 0.15, 0.1, 0.95, 0.01, text="theory.share"),
        (
            rf"u_k=\frac{{\pi_k\,{_N}_k(x)}}{{q_k}}",
            r"\ln p(x)=\ln\sum_k q_k u_k\;\ge\;\sum_k q_k\ln u_k",
        ),
        _jensen,
        "slow-em",
    ),
    "bound": Idea(
        _GUESS,
        (
            r"\mathcal L(q,\theta)=Q(\theta\mid\theta')+H(q)",
            r"\ln p(X\mid\theta)=\mathcal L(q,\theta)"
            r"+\mathrm{KL}\big(q\,\|\,p(Z\mid X,\theta)\big)",
        ),
        _bound,
        "acceleration",
    ),
    "climb": Idea(
        Whole("half", 4, 1, 12, text="theory.half"),
        (
            r"\ln p(X\mid\theta)\;\ge\;\mathcal L(q,\theta)"
            r"\overset{\text{M}}{\;\ge\;}\mathcal L(q,\theta')"
            r"\overset{\text{E}}{\;=\;}\ln p(X\mid\theta')",
        ),
        _climb,
        "ridge",
    ),
    "promise": Idea(
        Real("from", -2.0, -5.5, 6.5, 0.1, text="theory.from"), (), _promise, "local-optimum"
    ),
}
