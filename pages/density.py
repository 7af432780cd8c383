"""A mixture as a density estimate, beside a kernel density estimate."""

import streamlit as st

import engine
from ui import controls, data, density, feedback, settings, shell, uploads
from ui.cache import cached
from ui.charts.density import scores_chart
from ui.charts.mixture import column_names
from ui.fields import Choice
from ui.text import t

shell.page("density")

EXAMPLE = Choice(
    "example", "data", ("data", "returns", "file"), buttons=True, text="density.example"
)
VIEW = Choice("view", "compare", tuple(density.VIEWS), text="density.view")
NO_COLUMN = "0"
OF_A_TABLE = dict.fromkeys(("k", "x", "y"))


def choose_columns(dataset: engine.datasets.Dataset, names: list[str]) -> tuple[int, ...]:
    """One column or two. A link counts them from 1."""
    if len(names) == 1:
        return (0,)
    labels = {str(number): name for number, name in enumerate(names, 1)}
    first, second = (str(index + 1) for index in dataset.view or (0, 1))
    second = NO_COLUMN if second == first else second
    with controls.Fold("density.columns", expanded=len(names) > 2):
        x = controls.control(Choice("x", first, tuple(labels), text="density.x"), labels=labels)
        y = controls.control(
            Choice("y", second, (*labels, NO_COLUMN), text="density.y"), labels=labels
        )
    return tuple(int(number) - 1 for number in dict.fromkeys((x, y)) if number != NO_COLUMN)


uploads.recall_settings("density")
table = None
with st.sidebar:
    example = controls.control(EXAMPLE, hide_label=True, also=OF_A_TABLE)
    if example == "data":
        dataset = data.picker("moons")
    elif example == "returns":
        dataset = engine.datasets.custom(engine.density.daily_returns(), [t("density.return")])
        st.caption(t("density.generated"))
    else:
        table = uploads.table_upload("density", preview=False)
        uploads.reset_if_replaced("density", OF_A_TABLE)
uploads.keep_settings("density", in_use=table is not None)
if example == "file":
    uploads.table_preview("density")
    if table is None:
        st.info(t("density.no_file"))
        st.stop()
    dataset = cached(engine.density.table_dataset)(table)

with st.sidebar:
    names = column_names(dataset)
    columns = choose_columns(dataset, names)
    k_slot = st.container()
    view = controls.control(VIEW)
    seed = controls.control(settings.SEED, text="density.seed")

ground = density.ground_of(dataset, columns, seed)
with feedback.progress(t("shell.fitting")) as report:
    mixtures = density.estimates(ground, seed, report)
    with k_slot:
        usual = engine.density.bic_choice(ground.split, mixtures)
        k = controls.control(settings.K, default=usual, high=30, typed=False)
    mixtures[k] = density.estimate(ground, k, seed, progress=report)
titles = [names[c] for c in columns]
study = density.Study(ground, mixtures, k, seed, titles, dataset.same_units, table)

density.VIEWS[view](study)
left, right = st.columns(2, gap="medium")
with right:
    density.comparison(study)
with left:
    if len(columns) == 1:
        density.tail_table(study)
    shell.chart(scores_chart(mixtures, ground.kernels, k, 230), "scores")
feedback.show_notices((*ground.split.notices, *mixtures[k].notices))
st.markdown(t("density.returns_lesson" if example == "returns" else "density.lesson"))
