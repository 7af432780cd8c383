"""EM step by step."""

import streamlit as st

import engine
from ui import controls, data, feedback, settings, shell
from ui.player import crossing, files, homework, reports, starts
from ui.player.runs import TOL, Run, Start, as_fitted, best_kmeans, em_run
from ui.player.studio import Studio, prepare
from ui.text import t

MOST_RIVALLED = 4_000_000  # cells × components; past it, K-means runs only on its own page
SHOWN = (
    *(settings.K, settings.COVARIANCE, settings.START, settings.SEED),
    *(settings.ALGORITHM, settings.SIGMA),
)

shell.page("em")
prepare("em")
with st.sidebar:
    typed = homework.switch()
    dataset = homework.typed_dataset() if typed else data.picker()
    view_slot = st.container()
    # A textbook knows no variance floor, and whole numbers would raise one.
    asked = controls.recipe_controls(dataset, SHOWN, tol=TOL, floor=not typed)
    dataset, recipe = as_fitted(dataset, asked)
    with view_slot:
        dataset = data.view_controls(dataset)
    files.scene_uploader("em")


def fitter(start: Start, progress: engine.Progress | None) -> tuple[Run]:
    return (em_run(dataset, recipe, start, progress=progress),)


def below(runs: tuple[Run, ...]) -> None:
    (run,) = runs
    if typed:
        homework.worksheet(dataset, run)
        return
    reports.show(
        reports.climb(dataset, run),
        reports.parameters(dataset, t("player.fitted"), run.reel.mixtures[-1]),
        reports.ambiguous(dataset, run),
    )
    with feedback.refusals():
        quick = dataset.rows.size * recipe.n_components <= MOST_RIVALLED
        rivals = [best_kmeans(dataset, recipe.n_components)] if quick else []
        reports.show(reports.comparison(dataset, (*rivals, run)))
    with controls.Fold("player.start_values"):
        starts.text_boxes()
    crossing.to_kmeans(asked, run)


Studio("em", dataset, recipe, fitter, below, homework=typed).show()
