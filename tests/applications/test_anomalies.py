import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import engine
from engine import anomalies


@pytest.fixture(scope="module")
def notes(fixtures):
    return [pd.read_csv(fixtures / "notes" / f"anomaly_{part}.csv") for part in ("train", "test")]


@pytest.fixture(scope="module")
def clean(notes):
    return anomalies.detect(*notes)


def detect(normal, new, **settings):
    files = [frame.to_csv(index=False).encode() for frame in (normal, new)]
    return anomalies.detect(*files, **{"n_components": 2, **settings})


def test_the_notes_example(clean, notes):
    assert clean.detector.mixture.n_components == 2
    assert clean.curves["density"].auc == pytest.approx(0.933, abs=0.002)
    assert clean.curves["responsibility"].auc == pytest.approx(0.54, abs=0.02)
    assert clean.outcome() == (37, 50, 9, 150)
    for built_in, recorded in zip(anomalies.EXAMPLES["notes"](), notes, strict=True):
        np.testing.assert_allclose(built_in, recorded)


def test_density_beats_distance_on_the_server():
    found = anomalies.detect(*anomalies.EXAMPLES["server"]())
    assert found.outcome(0.01).found > 50 > found.outcome(0.01, "distance").found
    assert set(found.oddest[170:178]) == {"latency_ms"}


@pytest.mark.parametrize("seed", range(3))
def test_curves_match_scikit_learn_with_ties(seed):
    rng = np.random.default_rng(seed)
    odd = rng.random(200) < 0.2
    scores = np.round(rng.normal(-1.0 * odd), seed)
    curves = anomalies.curves_of(scores, odd)
    assert curves.auc == pytest.approx(roc_auc_score(odd, -scores))
    assert curves.average_precision == pytest.approx(average_precision_score(odd, -scores))


def correlated(rng, rows, width):
    return rng.standard_normal((rows, width)) + 2 * rng.standard_normal((rows, 1))


def test_a_short_wide_table_keeps_the_false_alarm_rate():
    rng = np.random.default_rng(0)
    detector = anomalies.train(correlated(rng, 120, 25), 1)
    assert (detector.score(correlated(rng, 4000, 25)) < detector.threshold(0.05)).mean() < 0.08


@pytest.mark.parametrize("unit", [1e-4, 1e5])
def test_missing_cells_keep_the_false_alarm_rate_in_any_unit(unit):
    rng, units = np.random.default_rng(1), np.array([1, unit, unit, 1])
    detector = anomalies.train(correlated(rng, 3000, 4) * units, 1)
    new = correlated(rng, 4000, 4) * units
    new[:, 1:3] = np.nan
    new[0, 0] = 1e6
    flags = detector.score(new) < detector.threshold(0.05)
    assert flags[0] and flags.mean() == pytest.approx(0.05, abs=0.015)


def test_the_threshold_ignores_the_new_rows(clean, notes):
    assert detect(notes[0], notes[1][150:]).flags().sum() == clean.outcome().found


def test_order_case_identifiers_and_text_change_nothing(clean, notes):
    normal, new = notes
    ticks = np.cumsum(np.random.default_rng(0).uniform(1, 9, 600))
    normal = normal.assign(id=range(400), host="a", t=ticks[:400], year=2024, spare=ticks[:400] % 1)
    new = new.assign(id=range(400, 600), host="b", t=ticks[400:], year=2025)
    found = detect(normal, new[new.columns[::-1]].rename(columns={"x": " X"}))
    assert set(found.pairing.columns) == {"X", "y"}
    np.testing.assert_array_equal(found.flags(), clean.flags())
    assert found.outcome() == clean.outcome()


@pytest.mark.parametrize(
    ("name", "usual", "odd"),
    [
        ("Class", "normal", "attack"),
        ("isAnomaly", False, True),
        ("outlier", 1, -1),
        ("is_normal", 1, 0),
        ("状态", "正常", "异常"),
        ("kind", "no", "yes"),
    ],
)
def test_labels_as_people_write_them(clean, notes, name, usual, odd):
    new = notes[1].drop(columns="label").assign(**{name: [usual] * 150 + [odd] * 50})
    assert detect(notes[0], new).outcome() == clean.outcome()


@pytest.mark.parametrize("label", [anomalies.AUTO, None])
def test_labels_in_both_tables_are_never_a_feature(clean, notes, label):
    normal = pd.concat([notes[0].assign(label=0), notes[1][150:170]])
    found = detect(normal, notes[1], label=label)
    assert found.pairing.columns == clean.pairing.columns
    if label:
        np.testing.assert_array_equal(found.flags(), clean.flags())


def test_a_column_that_never_varied_flags_any_change(notes):
    new = notes[1].assign(errors=[0, 3] + [0] * 198)
    flagged = detect(notes[0].assign(errors=0), new).flagged()
    assert flagged.iloc[0].tolist() == [2, -np.inf, "errors"]


def test_an_empty_row_gets_no_score(notes):
    new = notes[1].copy()
    new.loc[3, ["x", "y"]] = np.nan
    found = detect(notes[0], new)
    assert np.isnan(found.scores["density"][3]) and not found.flags()[3]
    assert engine.Notice("anomaly_unscored", rows=1) in found.notices


def test_one_column_one_row_and_no_header(notes):
    normal = notes[0][["x"]].to_csv(index=False, header=False).encode()
    assert anomalies.detect(normal, b"x\n40\n", n_components=2).flags().tolist() == [True]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda normal: normal[:5], "anomaly_too_few_rows"),
        (lambda normal: normal.add_prefix("other_"), "anomaly_no_columns"),
    ],
)
def test_refusals(notes, change, code):
    with pytest.raises(engine.InputError) as refusal:
        detect(change(notes[0]), notes[1])
    assert refusal.value.code == code and str(refusal.value)


def pair(normal, new):
    return anomalies.pair(engine.read_table(normal), engine.read_table(new))


def test_unread_cells_are_told_with_their_table(notes):
    normal, new = (frame.astype({"x": object}) for frame in notes)
    normal.loc[0, "x"], new.loc[:1, "x"] = "oops", [">100", np.inf]
    assert [(each.code, each.values.get("count")) for each in detect(normal, new).notices[:4]] == [
        ("anomaly_reading_normal", None),
        ("table_unparsed", 1),
        ("anomaly_reading_new", None),
        ("table_unparsed", 2),
    ]


@pytest.mark.parametrize(
    ("cell", "usual", "flagged"),
    [
        *((cell, 0, True) for cell in (">100", "≥ 100", "<=-50", "＞1,000", "inf", "-Infinity")),
        *((cell, 0, False) for cell in ("<100", ">-50", ">0.1", "oops", "<b>")),
        ("<-50", "<-50", False),
        (">100", "<-50", True),
    ],
)
def test_a_reading_off_the_scale_is_scored_at_its_bound(cell, usual, flagged):
    normal = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["X", "y"])
    normal = normal.astype({"X": object})
    normal.loc[0, "X"] = usual
    new = pd.DataFrame({"x": [0.1, cell, 0.3, 0.2], "y": [0.1, 0.0, 0.2, 0.1]})
    found = detect(normal, new)
    assert found.flags().tolist() == [False, flagged, False, False]
    assert found.flagged()["oddest_column"].tolist() == ["x"] * flagged


SPELLINGS = [(0, 1), (False, True), ("no", "yes"), ("normal", "attack"), ("正常", "异常")]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        *(("label", SPELLINGS[at - 1], each) for at, each in enumerate(SPELLINGS)),
        ("label", ("normal", "attack"), (0, 1)),
        ("label", (0, 1), (1, -1)),
        ("label", ("fine", "broken"), (0, 1)),
        ("is_normal", (1, 0), (True, False)),
        ("is_normal", ("normal", "attack"), (1, 0)),
    ],
)
def test_each_table_spells_its_labels_in_its_own_way(notes, name, before, after):
    rows = notes[0][:20]
    for left_out, odd in ((0, 5), (3, 5), (0, 0)):
        if after == (1, -1) and not odd:
            continue  # a lone 1 after 0 is an anomaly
        normal = rows.assign(**{name: [before[n < left_out] for n in range(20)]})
        found = pair(normal, rows.assign(**{name: [after[n < odd] for n in range(20)]}))
        assert found.truth.tolist() == [n < odd for n in range(20)]
        assert len(found.normal) == 20 - left_out


@pytest.mark.parametrize(("usual", "odd"), [(0, True), ("normal", 1), (1, 0), ("a", "b")])
def test_a_new_table_may_hold_only_anomalies(notes, usual, odd):
    assert pair(notes[0].assign(label=usual), notes[0].assign(label=odd)).truth.all()


def test_long_numbers_are_measurements_by_their_name_or_their_shape():
    rng = np.random.default_rng(0)
    prefixes = rng.choice([135, 138, 139, 150, 186], 500)
    columns = {
        "free_bytes": rng.uniform(7e9, 9e9, 500),
        "sensor": rng.normal(8e9, 1e8, 500),
        "ticket": rng.uniform(7e9, 9e9, 500),
        "sales contact": prefixes * 1e8 + rng.uniform(0, 1e8, 500),
        "seen": rng.normal(1.7e9, 1e7, 500),
    }
    normal = pd.DataFrame(columns).round()
    found = anomalies.detect(normal, normal[:1].assign(free_bytes=1000), n_components=1)
    assert found.pairing.columns == ("free_bytes", "sensor")
    assert found.flagged()["oddest_column"].tolist() == ["free_bytes"]


def test_a_detector_finds_columns_by_name(clean, notes):
    rows = notes[1][["x", "y"]]
    for detector in (anomalies.train(notes[0], 2), clean.detector):
        expected = detector.score(rows.to_numpy())
        shuffled = notes[1][["label", "y", "x"]].rename(columns=str.upper)
        for same in (shuffled, pd.DataFrame(rows.to_numpy())):
            np.testing.assert_array_equal(detector.score(same), expected)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda it: it.detector.score(pd.DataFrame({"x": [1], "z": 2})), "anomaly_missing_columns"),
        (lambda it: it.detector.score([[1]], "distance"), "wrong_shape"),
        (lambda it: it.detector.score([[1, 2]], "Density"), "unknown_choice"),
        (lambda it: it.flags(method="Density"), "unknown_choice"),
    ],
)
def test_misuse(clean, call, code):
    with pytest.raises(engine.InputError) as refusal:
        call(clean)
    assert refusal.value.code == code and str(refusal.value)


def test_arrays_serve_as_tables_and_results_can_be_pickled(clean, notes):
    normal, new = (frame[["x", "y"]].to_numpy() for frame in notes)
    found = pickle.loads(pickle.dumps(anomalies.detect(normal, new, n_components=2)))
    np.testing.assert_array_equal(found.flags(), clean.flags())
    analysis = engine.analyze(normal, None, 2, "diag")
    assert analysis.columns == ["column 1", "column 2"]
    assert pickle.loads(pickle.dumps(analysis)).to_csv() == analysis.to_csv()


@pytest.mark.parametrize("words", [(0, 1, "pass", "fail"), ("BENIGN", "DDoS", "normal.", "smurf.")])
def test_labels_in_other_words_mark_the_same_rows(words):
    from engine.tasks.anomalies import labels

    rare = np.arange(100) % 10 == 0
    normal, new = (pd.Series(np.where(rare, odd, usual)) for usual, odd in (words[:2], words[2:]))
    assert (labels.truth_of(new, labels.normal_in_new("label", new, normal)) == rare).all()


def measured(rows, seed, **more):
    values = np.random.default_rng(seed).normal([50, 200], [5, 20], (rows, 2))
    return pd.DataFrame(values, columns=["cpu", "response_time"]).assign(**more)


def test_findings_keep_a_dataframes_index():
    new = measured(100, 1).set_axis(np.arange(700, 500, -2))
    new.loc[600, "cpu"] = 500
    found = anomalies.detect(measured(300, 0), new, columns="cpu", n_components=1)
    assert found.flagged().index[0] == 600 and found.flagged()["row"].iloc[0] == 51
    assert new.assign(odd=found.verdicts()["flagged"]).loc[600, "odd"]


@pytest.mark.parametrize(
    ("name", "values", "label", "trained"),
    [
        ("service_class", ["economy", "business"], anomalies.AUTO, 300),
        ("label", ["normal", "attack"], anomalies.AUTO, 210),
        ("label", ["pass", "fail"], anomalies.AUTO, 210),
        ("label", ["normal", "attack"], None, 300),
    ],
)
def test_only_verdicts_keep_rows_out_of_training(name, values, label, trained):
    both = [measured(300, seed, **{name: np.repeat(values, [210, 90])}) for seed in (0, 1)]
    assert len(detect(*both, label=label).pairing.normal) == trained


def test_a_duration_by_which_the_rows_are_sorted_is_no_clock():
    normal, new = (measured(300, seed).sort_values("response_time") for seed in (0, 1))
    new.iloc[-1, 1] = 5000
    assert detect(normal, new).flagged()[["row", "oddest_column"]].iloc[0].tolist() == [
        300,
        "response_time",
    ]


def test_errors_in_every_new_row_are_flagged():
    assert detect(measured(300, 0, errors=0), measured(20, 1, errors=1)).flags().all()


@pytest.mark.parametrize("name", ["elapsed_time", "time_stamp", "Time (msec)", "采样时间"])
def test_a_clock_that_starts_again_is_still_a_clock(name):
    both = [
        measured(n, n, **{name: np.random.default_rng(n).random(n).cumsum()}) for n in (200, 400)
    ]
    assert name not in detect(*both).pairing.columns


def test_a_batch_number_from_zero_only_tells_the_files_apart():
    assert detect(measured(300, 0, batch=0), measured(200, 1, batch=1)).flags().mean() < 0.15


def test_verdicts_reach_their_own_rows_in_parquet():
    table = engine.read_table(measured(50, 1).sort_values("cpu"))
    verdicts = anomalies.detect(measured(300, 0), table, n_components=1).verdicts()
    written = pd.read_parquet(io.BytesIO(engine.tables.write_parquet(table, verdicts)))
    assert written["row"].tolist() == list(range(1, 51)) and written["cpu"].is_monotonic_increasing
