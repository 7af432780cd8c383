"""What crosses the seam between the rows and the algorithms."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Labels, Matrix, Stack, Vector
from .mixture import as_diagonals, as_matrices, as_stack


class Scorer(NamedTuple):
    """score_k(x) = constants[k] - ½ ‖factors[k] · (x - means[k])‖², which is ln π_k N_k(x)."""

    constants: Vector  # (K,)
    means: Matrix  # (K, D)
    factors: Floats  # lower triangular (K, D, D), or diagonal (K, D)

    @property
    def diagonal(self) -> bool:
        return self.factors.ndim == 2


class Rule(IntEnum):
    SOFT = 0  # every component takes its posterior share of the row
    LARGEST = 1  # the best-scoring component takes the row
    DRAWN = 2  # one component, drawn from the posterior, takes the row


class Assignment(NamedTuple):
    """How a row is shared among the components."""

    rule: Rule = Rule.SOFT
    seed: int = 0

    def draws(self, first_row: int, n_rows: int) -> Vector | None:
        """One uniform number a row, the same however the rows are cut into blocks."""
        if self.rule is not Rule.DRAWN:
            return None
        stream = np.random.PCG64(self.seed)
        stream.advance(first_row)
        return np.random.Generator(stream).random(n_rows)


SOFT = Assignment(Rule.SOFT)
LARGEST = Assignment(Rule.LARGEST)


@dataclass(frozen=True, eq=False)
class Moments:
    """All that an M-step needs to know of the rows. Moments add."""

    counts: Vector  # (K,)  N_k = Σ_n r_nk
    means: Matrix  # (K, D)  Σ_n r_nk x_n / N_k
    scatter: Floats  # (K, D, D) or (K, D)  Σ_n r_nk (x_n - mean_k)(x_n - mean_k)ᵀ
    log_likelihood: float = 0.0  # under Rule.LARGEST, of each row's best component alone
    entropy: float = 0.0  # -Σ r ln r of the posterior; zero under Rule.LARGEST

    def __add__(self, other: "Moments") -> "Moments":
        counts, means, scatter = pooled(*self.stacked, *other.stacked)
        return Moments(
            counts,
            means,
            scatter.reshape(self.scatter.shape),
            self.log_likelihood + other.log_likelihood,
            self.entropy + other.entropy,
        )

    @property
    def stacked(self) -> tuple[Vector, Matrix, Stack]:
        """As compiled code takes them."""
        return self.counts, self.means, as_stack(self.scatter)

    def in_layout(self, diagonal: bool) -> "Moments":
        scatter = as_diagonals(self.scatter) if diagonal else as_matrices(self.scatter)
        return Moments(self.counts, self.means, scatter, self.log_likelihood, self.entropy)

    def select(self, components: Labels | list[int]) -> "Moments":
        return Moments(self.counts[components], self.means[components], self.scatter[components])


def pooled(
    counts: Vector, means: Matrix, scatter: Stack, more: Vector, others: Matrix, theirs: Stack
) -> tuple[Vector, Matrix, Stack]:
    """The counts, means and scatter of two sets of rows together."""
    total = counts + more
    share = (more / np.where(total, total, np.inf))[:, None]
    gap = others - means
    pull = counts[:, None] * share * gap
    across = pull[:, None, :] if scatter.shape[1] == 1 else pull[:, :, None]
    return total, means + share * gap, scatter + theirs + across * gap[:, None, :]


class Verdicts(NamedTuple):
    """What a mixture says of each row."""

    labels: Labels  # (N,) the best-scoring component
    log_density: Vector  # (N,)
    probabilities: Matrix | None = None  # (N, K), only on request
