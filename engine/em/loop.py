"""The one loop: it takes any algorithm's steps, records them, and stops."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..model.arrays import Vector
from ..model.mixture import Mixture
from ..model.notices import Notice
from ..model.trace import Step, Stop, Trace

# Called with the share of the work that is done. To cancel the work, raise from it.
Progress = Callable[[float], object]
_REPORT_SECONDS = 0.002


@dataclass(frozen=True, eq=False)
class StopRules:
    max_iter: int
    least_change: float  # of the objective; zero turns the rule off
    least_move: float = 0.0  # of any parameter, in units of `scale`; zero turns the rule off
    scale: Vector | None = None
    monotone: bool = True  # if so, a fall is rounding, and shows that the climb is over

    def verdict(self, objectives: list[float], before: Mixture, after: Mixture) -> Stop | None:
        change = objectives[-1] - objectives[-2]
        if self.least_change and (change if self.monotone else abs(change)) < self.least_change:
            return Stop.LIKELIHOOD
        if self.least_move and self._largest_move(before, after) < self.least_move:
            return Stop.PARAMETERS
        return None

    def _largest_move(self, before: Mixture, after: Mixture) -> float:
        scale = np.ones(after.n_columns) if self.scale is None else self.scale
        units = scale**2 if after.covariances.ndim == 2 else np.outer(scale, scale)
        return float(
            max(
                abs(after.weights - before.weights).max(),
                abs((after.means - before.means) / scale).max(),
                abs((after.covariances - before.covariances) / units).max(),
            )
        )


def run(
    steps: Iterator[Step],
    rules: StopRules,
    objective_name: str = "log_likelihood",
    record: bool = False,
    progress: Progress | None = None,
) -> Trace:
    began, next_report = time.perf_counter(), 0.0
    kept: list[Step] = []
    objectives: list[float] = []
    passes: list[float] = []
    seconds: list[float] = []
    events: list[tuple[int, Notice]] = []
    stop: Stop | None = Stop.DIVERGED
    for step in steps:
        previous = kept[-1] if kept else None
        kept.append(step)
        del kept[: 0 if record else -1]
        first, now = len(objectives), time.perf_counter() - began
        if step.skipped:
            objectives += step.skipped
            passes += [step.passes] * len(step.skipped)
            then, pace = seconds[-1], (now - seconds[-1]) / (len(step.skipped) + 1)
            seconds += [then + pace * done for done in range(1, len(step.skipped) + 1)]
        objectives.append(step.objective)
        passes.append(step.passes)
        seconds.append(now)
        if step.events:
            events.extend(product(range(first, len(objectives)), step.events))
        if (
            previous
            and not _restarted(step)
            and (stop := rules.verdict(objectives, previous.mixture, step.mixture))
        ):
            break
        if len(objectives) > rules.max_iter:
            stop = Stop.CAP
            break
        if progress and now >= next_report:
            progress(_share_done(objectives, rules))
            next_report = now + _REPORT_SECONDS
    series = np.array(objectives), np.cumsum(passes), np.array(seconds)
    return Trace(objective_name, *series, tuple(events), stop or Stop.DIVERGED, tuple(kept))


def _restarted(step: Step) -> bool:
    """Whether the step follows a jump, after which a fall does not mean that the climb is over."""
    return bool(step.events) and any(
        e.code in ("event_reseeded", "event_grown") for e in step.events
    )


def _share_done(objectives: list[float], rules: StopRules) -> float:
    """Gains shrink geometrically, so their logarithm tells how near the tolerance is."""
    share = len(objectives) / (rules.max_iter + 1)
    if len(objectives) > 2 and rules.least_change:
        first, last = (
            abs(objectives[i] - objectives[i - 1]) / rules.least_change + 2 for i in (1, -1)
        )
        share = max(share, 1 - float(np.log(last) / np.log(first)))
    return share


def within(progress: Progress | None, low: float, high: float) -> Progress | None:
    """Progress for a part of the work that runs from `low` to `high` of the whole."""
    return None if progress is None else lambda share: progress(low + (high - low) * share)
