"""Finding the groups in a file that is too large for `analyze`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...compute.files import file_excerpt, open_file
from ...compute.memory import MemorySource
from ...compute.source import Source, rows_in
from ...em.fitting import fit, numbered
from ...em.loop import Progress, within
from ...model.fit import Fit
from ...model.notices import InputError, Notice
from ...model.recipe import FAMILY_ALIASES, Recipe
from ..selection import Selection, select_model

if TYPE_CHECKING:
    from ..analysis import SegmentModel, Settings

_SAMPLE_ROWS, _SAMPLE_CELLS = 200_000, 1 << 23
_CONNECT_SECONDS = 10


@dataclass(frozen=True, eq=False)
class LargeFit:
    source: Source
    columns: tuple[str, ...]
    selection: Selection  # made on a sample
    fit: Fit  # of the winner, on all rows
    notices: tuple[Notice, ...]

    def segment_model(self) -> "SegmentModel":
        """The fit as a model that can be saved, and can score tables."""
        from ..analysis import SegmentModel
        from ..analysis.features import Feature

        mixture, file = self.fit.mixture, self.source.file
        # A table without a header gives its columns these names.
        prefix = "column " if file and file.suffix.lower() == ".npy" else ""
        features = tuple(Feature(prefix + name) for name in self.columns)
        count, family = mixture.n_components, self.fit.recipe.covariance_type
        return SegmentModel(features, mixture, np.arange(count), family, ("",) * count)


def _measurements(path: Path, settings: "Settings") -> tuple[list[str] | None, list[Notice]]:
    """The columns that `analyze` would fit, judged on an excerpt. Of a bare array, all."""
    from ...data.tables import read_table
    from ..analysis import Settings, plan_of

    if settings.columns is not None:
        return list(settings.columns), []
    if (excerpt := file_excerpt(path)) is None or settings.weights not in (None, *excerpt):
        return None, []
    plan = plan_of(read_table(excerpt), Settings(weights=settings.weights))
    return [feature.name for feature in plan.features], list(plan.notices)


def fit_file(
    path: Path,
    settings: "Settings",
    recipe: Recipe | None = None,
    *,
    device: str = "auto",
    on_dask: bool = False,
    progress: Progress | None = None,
) -> LargeFit:
    """Choose K and the family on a sample, then finish the winner on all rows by `recipe`."""
    if unusable := [name for name in ("labels", "log", "n_principal") if getattr(settings, name)]:
        raise InputError("scale_not_for_large", settings=unusable)
    columns, notices = _measurements(path, settings)
    reading = within(progress, 0, 0.2)
    source = open_file(
        path, columns, settings.weights, device=device, on_dask=on_dask, progress=reading
    )
    size = min(_SAMPLE_ROWS, rows_in(_SAMPLE_CELLS, source.n_columns))
    sample, recipe = source.sample(size, settings.seed), recipe or Recipe()
    if sample.weights is not None and not settings.count_repeats:
        from ..analysis.preparing import as_evidence, without_unit

        weights, scaled = as_evidence(sample.rows, without_unit(sample.weights), settings.weights)
        sample, notices = MemorySource(sample.rows, weights), notices + scaled
    possible = tuple(FAMILY_ALIASES) if recipe.algorithm == "variational" else None
    selection = select_model(
        sample,
        settings.n_components,
        settings.covariance_types or possible,
        "icl" if settings.criterion == "auto" else settings.criterion,
        random_state=settings.seed,
        progress=within(progress, 0.2, 0.5),
    )
    winner = selection.fit
    finishing = replace(
        recipe,
        n_components=winner.recipe.n_components,
        covariance_type=winner.recipe.covariance_type,
        rounding_floor=recipe.rounding_floor and winner.recipe.rounding_floor,
        seed=settings.seed,
    )
    whole = numbered(
        fit(source, finishing, start=winner.mixture, progress=within(progress, 0.5, 1))
    )
    notices += [notice for notice in selection.notices if notice not in winner.notices]
    if len(source.empty):
        notices.append(Notice("scale_empty_rows", count=len(source.empty)))
    names = source.column_names or ()
    return LargeFit(source, names, selection, whole, (*notices, *whole.notices))


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Make the Dask scheduler at `address` the active one."""
    if not find_spec("distributed"):
        raise InputError("scale_no_dask")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError("scale_no_scheduler", address=address, reason=str(error)) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError("scale_no_workers", address=address) from error
        package = __name__.removesuffix(".tasks.scale.large")
        # A function of this package could not even be sent to a worker that lacks it.
        if not all(client.run(find_spec, package.partition(".")[0]).values()):
            raise InputError("scale_workers_lack_engine", module=package)
        yield
