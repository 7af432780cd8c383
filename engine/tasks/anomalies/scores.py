"""How normal a row looks. In every score, lower is more unusual."""

import numpy as np

from ...compute.scoring import scorer_of
from ...em.queries import evaluate
from ...model.arrays import Labels, Matrix, Vector
from ...model.mixture import Mixture

_FAR = 1000.0  # past this much excess, χ²'s tail underflows


def log_density(mixture: Mixture, rows: Matrix) -> Vector:
    """ln p(x). A row with gaps gets the log density of a complete row that is equally unusual.

    Its marginal density would not do: that has other units, so no one threshold could serve both.
    A row with no value at all gets NaN.
    """
    known = (~np.isnan(rows)).sum(axis=1)
    scores = np.full(len(rows), np.nan)
    if (whole := known == rows.shape[1]).any():
        scores[whole] = evaluate(mixture, rows[whole]).log_density
    if (partial := ~whole & (known > 0)).any():
        scores[partial] = _as_if_complete(mixture, rows[partial], known[partial])
    return scores


def _as_if_complete(mixture: Mixture, rows: Matrix, known: Labels) -> Vector:
    """Per component, move the squared distance to the same quantile of χ² on all the columns."""
    from scipy.special import chdtrc, chdtri  # slow to import

    total = np.full(len(rows), -np.inf)
    for k in np.flatnonzero(mixture.weights).tolist():
        alone = mixture.select([k])
        summit = scorer_of(alone).constants[0]
        # The density of the known cells falls from its own peak by half their squared distance.
        peaks = evaluate(alone, np.where(np.isnan(rows), np.nan, alone.means)).log_density
        distances = (2 * (peaks - evaluate(alone, rows).log_density)).clip(0)
        near = np.minimum(distances, known + _FAR)
        matched = chdtri(mixture.n_columns, chdtrc(known, near)) + distances - near
        total = np.logaddexp(total, np.log(mixture.weights[k]) + summit - matched / 2)
    return total


def nearness(centres: Matrix, scale: Vector, rows: Matrix) -> Vector:
    """Minus the distance to the nearest centre, as a root mean square over the known cells."""
    known = (~np.isnan(rows)).sum(axis=1)
    squares = np.min([np.nansum((rows / scale - each) ** 2, axis=1) for each in centres], axis=0)
    return -np.sqrt(squares / np.where(known, known, np.nan))


def responsibility(mixture: Mixture, rows: Matrix) -> Vector:
    """The largest responsibility. It says whose row this is, and not whether it is anybody's."""
    shares = evaluate(mixture, rows, probabilities=True).probabilities
    assert shares is not None
    return np.where(np.isnan(rows).all(axis=1), np.nan, shares.max(axis=1))
