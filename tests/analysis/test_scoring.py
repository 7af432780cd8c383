"""A saved model on a later file, which is never quite like the first."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine import analysis

GROUPS = np.arange(300) % 3


@pytest.fixture
def frame():
    rows = np.random.default_rng(0).normal(size=(300, 3)) + 7 * GROUPS[:, None] + 20
    return pd.DataFrame(rows.round(2), columns=list("abc"))


def saved(frame, **settings):
    model = engine.analyze(frame, n_components=3, covariance_types=["diag"], **settings).model
    return analysis.load_model(analysis.model_json(model).encode())


def notices(scored):
    return {notice.code: notice.values.get("rows") for notice in scored.notices}


@pytest.mark.parametrize("log", [[], ["c"]])
def test_a_wild_cell_decides_nothing_even_if_the_first_file_had_none(frame, log):
    model = saved(frame, log=log)
    usual = model.score(frame)
    assert not usual.notices
    frame.loc[[0, 2], "c"] = 9999, -999
    scored = model.score(frame)
    assert scored.labels.tolist() == usual.labels.tolist()
    assert notices(scored) == {"analysis_wild_scored": [1, 3]}


def test_a_negative_placeholder_among_large_values_is_wild(frame):
    model, expected = saved(frame * 100), saved(frame).score(frame).labels
    frame *= 100
    frame.loc[2, "c"] = -999
    for scored in (model.score(frame), engine.analyze(frame, None, 3, ["diag"])):
        assert engine.adjusted_rand_index(scored.labels, expected) == 1
        assert [3] in notices(scored).values()


def test_a_real_value_far_beyond_the_fitted_range_counts(frame):
    frame["b"] -= 7 * GROUPS
    model = saved(frame, columns=["a", "b"])
    rows = pd.DataFrame({"a": [-300, 300, 4000], "b": 20.5})
    expected = model.segments[engine.evaluate(model.mixture, rows).labels]
    assert model.score(rows).labels.tolist() == expected.tolist()


def test_pandas_numbers_are_not_taken_for_an_arrays(frame):
    model = saved(pd.DataFrame(frame.to_numpy()), columns=["1", "2"])
    with pytest.raises(engine.InputError, match="no column named"):
        model.score(frame.to_numpy())


def test_a_zero_under_a_logarithm_is_low_and_a_negative_is_reported(frame):
    spend = np.exp(frame[["a"]] / 5).assign(b=frame["b"] - 7 * GROUPS)
    model = saved(spend, log=["a"])
    scored = model.score(pd.DataFrame({"a": [0, spend["a"].min(), 900, -2], "b": 20.5}))
    assert scored.labels[0] == scored.labels[1] != scored.labels[2]
    assert notices(scored)["analysis_unusable"] == [4]


@pytest.mark.parametrize("levels", [("No", "Yes"), ("False", "True")])
def test_the_case_of_names_and_levels_does_not_matter(frame, levels):
    frame["member"] = np.array(levels)[np.minimum(GROUPS, 1)]
    model = saved(frame, columns=["a", "member"])
    usual = model.score(frame).probabilities
    frame.loc[:150, "member"] = frame["member"].str.upper()
    scored = model.score(frame.rename(columns=str.upper))
    assert np.array_equal(scored.probabilities, usual) and not scored.notices
    assert np.array_equal(saved(frame, columns=["a", "member"]).score(frame).probabilities, usual)
    frame.loc[4, "member"] = "perhaps"
    assert notices(model.score(frame)) == {"analysis_unusable": [5]}


@pytest.mark.parametrize("first_is_text", [False, True])
def test_percentages_mean_the_same_as_text_and_as_a_sheet_stores_them(frame, first_is_text):
    forms = [frame.assign(a=frame["a"] / 100), frame.assign(a=frame["a"].astype(str) + "%")]
    first, later = forms[first_is_text], forms[not first_is_text]
    model = saved(first)
    for table in (later, *[frame] * first_is_text):
        assert model.score(table).log_density == pytest.approx(model.score(first).log_density)
    assert notices(model.score(later)) == {"analysis_percent_scaled": None}
    flags = [engine.anomalies.detect(first, each, n_components=3).flags() for each in forms]
    assert (flags[0] != flags[1]).sum() <= 1


def test_another_unit_is_named(frame):
    first, later = (frame.assign(a=frame["a"].astype(str) + unit) for unit in (" kg", " lb"))
    assert notices(saved(first).score(later)) == {"analysis_other_unit": None}


def test_bare_numbers_that_are_percentages_already_stay_as_they_are(frame):
    frame["a"] = (np.where(GROUPS == 2, 80, 2) + np.sin(np.arange(300)) / 2).round(2)
    model = saved(frame.assign(a=frame["a"].astype(str) + "%"))
    assert not model.score(frame).notices and not model.score(frame[GROUPS == 0]).notices
    rare = frame[(GROUPS < 2) | (np.arange(300) < 30)]
    high = rare[rare["a"] > 50]
    assert not saved(rare).score(high.assign(a=high["a"].astype(str) + "%")).notices
