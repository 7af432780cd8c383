import pandas as pd
import pytest

import engine
from tests.support.app import charts, open_page, run, spaces
from ui.anomalies import flagged_file


def text_of(app):
    return " ".join(each.value for each in (*app.markdown, *app.caption, *app.subheader))


@pytest.mark.parametrize(
    ("values", "pictures"),
    [
        ({"view": "surface", "k": 30}, 3),
        ({"view": "surface", "example": "returns"}, 3),
        ({"view": "gallery", "data": "penguins"}, 4),
        ({"view": "sample", "draws": 1, "k": 1}, 3),
        ({"view": "sample", "example": "returns", "draws": 5000}, 3),
        ({"view": "gallery", "data": "faithful", "y": 0}, 4),
        ({"data": "ring", "n": 20, "scale": 1e-9}, 3),
    ],
)
def test_density_views(values, pictures):
    app = open_page("density", **values)
    assert len(charts(app) + spaces(app)) == pictures and not app.error


def test_density_opens_on_enough_ellipses_for_crescents():
    assert "K = 8" in text_of(open_page("density"))


def test_density_refuses_too_few_rows():
    assert "at least 10 rows" in open_page("density", n=2).error[0].value


def test_anomalies_open_on_the_notes_figures():
    text = text_of(open_page("anomalies"))
    assert "AUC 0.93" in text and "Finds 37 of 50" in text and "AUC 0.54" in text


@pytest.mark.parametrize(
    "values",
    [{"k": 1, "alarms": 0.01}, {"k": 20, "alarms": 50}, {"example": "server", "k": 3, "x": 2}],
)
def test_anomalies_at_the_extremes(values):
    app = open_page("anomalies", "zh", **values)
    assert len(charts(app)) == 5 and not app.error


def test_anomalies_tell_of_an_unread_cell_once():
    app = open_page("anomalies", example="upload", k=1)
    normal = "x\n" + "".join(f"{n * 7 % 11}\n" for n in range(30))
    for at, text in enumerate((normal, normal + "oops\n")):
        run(app.file_uploader[at].set_value(("rows.csv", text.encode(), "text/csv")))
    said = " ".join(each.value for each in (*app.info, *app.warning))
    assert said.count("count as missing") == said.count("get no score") == 1


def test_voices_name_the_clip():
    assert "Best match: Synth alto" in text_of(open_page("voices", clip="alto"))


def test_voices_at_the_extremes():
    assert len(charts(open_page("voices", hiss=200, k=1))) == 4
    assert "Nobody is enrolled" in open_page("voices", built_in=False).info[0].value


def test_a_nameless_recording_never_joins_another_speaker():
    app = open_page("voices", built_in=False)

    def enrol(voice):
        wav = engine.audio.synthesise(voice, 2).as_wav()
        run(app.sidebar.audio_input[0].set_value(("audio.wav", wav, "audio/wav")))
        run(app.button("voices-enrol").click())

    enrol("bass")
    enrol("alto")
    run(app.button("voices-remove-0").click())
    enrol("tenor")
    assert [each.value for each in app.text] == ["Recording 2 · 2 s", "Recording 1 · 2 s"]


def test_flagged_rows_leave_with_the_marks_that_their_table_came_with():
    table = engine.read_table(b"a;b\n1,5;2,25\n3,5;4,75\n")
    flagged = pd.DataFrame({"row": [2], "log_density": [-7.5]}, index=[1])
    lines = flagged_file(table, flagged).decode("utf-8-sig").splitlines()
    assert lines == ["a;b;row;log_density", "3,5;4,75;2;-7,5"]
    assert len(flagged_file(table, flagged[:0]).splitlines()) == 1
