"""The player as a page: everything it shows is in the URL, and every edit is written there."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

import engine

from .. import controls, data, feedback, settings
from ..charts.mixture import column_names, label_names
from ..text import t, word_md
from . import files, history, links, starts
from .component import Message, memory, mount
from .editing import EDITS, Sketch
from .film import Film
from .runs import Run, Start, mixture_of

_HOMEWORK_HEIGHT = "min(35rem, 100vh - 6rem)"
_QUICK_WORK = 300_000_000  # rows × columns² × components × iterations


def prepare(page: str) -> None:
    """A player page's first call after `shell.page`."""
    files.open_uploaded_scene(page)
    starts.drop_if_overruled()


@dataclass(frozen=True, eq=False)
class Studio:
    """The player on the runs that `fitter` gives, followed by what `below` says of them."""

    page: str
    dataset: data.Dataset
    recipe: engine.Recipe
    fitter: Callable[[Start, engine.Progress | None], tuple[Run, ...]]
    below: Callable[[tuple[Run, ...]], None]
    view: links.View = field(default_factory=links.View)
    most_components: int = settings.K.high
    homework: bool = False

    def show(self) -> None:
        """After a drag only this runs again, unless the fit is long enough to need a Cancel button,
        which cannot interrupt a fragment."""
        memory(self.page).pop("whole_page", None)
        if self._quick:
            st.fragment(self._draw_or_refuse)()
        else:
            self._draw(lambda: feedback.progress(t("shell.fitting")))

    @property
    def _quick(self) -> bool:
        recipe, rows = self.recipe, self.dataset.rows
        work = rows.size * rows.shape[1] * recipe.n_components * recipe.max_iter * recipe.n_init
        return work <= _QUICK_WORK and recipe.algorithm != "auto"

    def _draw_or_refuse(self) -> None:
        with feedback.refusals():  # the router is not there when a fragment runs alone
            self._draw(nullcontext)

    def _draw(self, progress: Callable[[], AbstractContextManager[Any]]) -> None:
        state = memory(self.page)
        if state.pop("whole_page", False):
            st.rerun()
        # Each message makes the browser render, so after a drag the picture goes before the URL.
        dragged = state.pop("dragged", None)
        try:
            start = dragged or self._given_start()
            with progress() as report:
                runs = self.fitter(start, report)
            view, point = _view(self.view), controls.read(links.POINT, high=len(self.dataset.rows))
            abilities = self._abilities(runs, start)
            mount(self.dataset, runs, self.page, view, point, self._hear, abilities)
        finally:
            if dragged:
                starts.write(dragged)
        if file := state.pop("file", None):
            files.offer(file)
        if complaint := state.pop("complaint", None):
            st.toast(word_md(complaint), duration="long")
        if not self.homework:  # where every component rests on few rows
            feedback.show_notices((notice for run in runs for notice in run.notices), warn=True)
        self.below(runs)

    def _checked(self, dataset: data.Dataset, start: Start) -> engine.Mixture | None:
        mixture = mixture_of(dataset, start)
        if mixture and mixture.n_components > self.most_components:
            raise engine.InputError("play_too_many_components", most=self.most_components)
        return mixture

    def _given_start(self) -> Start:
        """Values that are no mixture stay in their boxes, to be mended."""
        start = starts.read()
        try:
            mixture = self._checked(self.dataset, start)
        except engine.InputError as refusal:
            st.warning(f"{word_md(refusal)} {t('player.start_ignored')}")
            return Start()
        if mixture and mixture.n_components != self.recipe.n_components:
            starts.write(start, k=mixture.n_components)
            st.rerun()
        starts.remember()
        return start if mixture else Start()

    def _abilities(self, runs: tuple[Run, ...], start: Start) -> dict[str, Any]:
        tools = ["move", "add", "remove"]
        if not self.homework:
            tools += ["paint", "erase"] if len(self.dataset.columns) <= 2 else ["erase"]
        return {
            "tools": tools,
            "exports": ["png", "svg", "gif", "csv", "scene"],
            "editable": True,
            "shapeable": all(run.fit and not run.fit.recipe.frozen_sigma for run in runs),
            "linked": True,
            "defaults": self.view.link_defaults(),
            "height": _HOMEWORK_HEIGHT if self.homework else None,
            "undoable": bool(history.moments_of(memory(self.page))),
            "resettable": bool(start.means),
        }

    def _hear(self, film: Film, message: Message) -> None:
        kind, state = message["kind"], memory(self.page)
        try:
            if kind == "inspect":
                controls.write({links.POINT.id: message["row"] or None})
            elif kind in files.MAKERS:
                state["file"] = files.MAKERS[kind](self.page, self.dataset, film, message)
            elif kind == "undo":
                history.undo(state)
            elif kind == "reset":
                history.note(state, message["view"])
                starts.write(Start())
                state["whole_page"] = True
            else:
                self._edit(film, message)
        except engine.InputError as refusal:
            state["complaint"] = refusal

    def _edit(self, film: Film, message: Message) -> None:
        state, mixtures = memory(self.page), film.runs[message["run"]].reel.mixtures
        mixture = mixtures[min(message["frame"], len(mixtures) - 1)]
        if message.get("k", 0) >= mixture.n_components:
            return  # an earlier edit, still on its way when this one was made, removed it
        # Once edited, a built-in data set is the visitor's own, whose names are not translated.
        columns, labels = tuple(column_names(self.dataset)), tuple(label_names(self.dataset))
        named = replace(self.dataset, columns=columns, label_names=labels)
        before = Sketch(named, mixture, film.backdrop.plane)
        if (after := EDITS[message["kind"]](before, message)) is before:
            return
        count, start = after.mixture.n_components, Start.of(after.mixture)
        start = Start(start.means) if len(film.runs) > 1 else start
        self._checked(after.dataset, start)
        made = None if after.dataset is named else after.dataset
        history.note(state, message["view"], made)
        if made:
            if data.own() and data.link_values()[settings.DATA.id] != data.CUSTOM:
                state["complaint"] = engine.Notice("play_own_data_replaced")
            data.install(made)
            controls.write({links.POINT.id: None, settings.PRINCIPAL.id: None})
        elif count == self.recipe.n_components and self._quick and not self.homework:
            state["dragged"] = start
            return
        starts.write(start, k=count)
        state["whole_page"] = True  # the sidebar shows something that has changed


def _view(default: links.View) -> links.View:
    return links.View(
        controls.read(links.STEP, default=default.step),
        controls.read(links.LAYERS, default=default.layers),
        controls.read(links.PLAY),
        controls.read(links.COLOURS) == "hard",
        controls.read(links.ZOOM) or None,
    )
