"""What this is, a live picture, and where to go."""

import streamlit as st

from ui import plots, settings, sharing, shell
from ui.player import play
from ui.text import t

# From this start the ellipses have far to travel.
DEMO = {"data": "three_gaussians", "start": "rows_unit", "seed": 42, "max_iter": 36}
DOORS = {"em": "play_circle", "experiments": "science", "analyze": "upload_file"}

shell.page("home", heading=False)
left, right = st.columns([1, 2], gap="medium")
with left:
    st.title(t("shell.app"), anchor=False)
    if sharing.join_link():
        sharing.invitation()
    st.container(key="introduction").markdown(t("home.introduction"))
    for name, icon in DOORS.items():
        with st.container(border=True, gap=None):
            shell.link(name, t(f"home.{name}.label"), icon=f":material/{icon}:")
            st.caption(t(f"home.{name}.about"))
with right:
    dataset = settings.dataset_from(DEMO)
    play(dataset, settings.recipe_from(DEMO, dataset), step=0, height=520, autoplay=True)

for column, (group, names) in zip(st.columns([2, 1, 1]), shell.GROUPS.items(), strict=True):
    column.header(t(f"shell.groups.{group}"), anchor=False)
    with column.container(horizontal=True):
        for name in names:
            with st.container(width=260, gap=None):
                shell.link(name, f"**{shell.page_title(name)}**")
                st.caption(t(f"shell.pages.{name}.about"))
plots.preload()
