"""The pages that compare runs, and the experiments, claim no more than their figures show."""

import engine
from tests.support.app import charts, open_page
from ui.charts.experiments import PICTURES
from ui.charts.voices import confusion_chart
from ui.experiments import panels, record, running
from ui.text import messages


def result_of(id):
    return running.run(record.library().experiments[id])


def test_a_stall_at_one_components_likelihood_is_named_and_drawn():
    app = open_page("starts", data="faithful", cov="tied", starts="random", runs=2)
    assert app.dataframe[0].value["End"].tolist() == ["Components never parted"]
    climbs = next(c for c in charts(app) if c["layout"]["xaxis"]["title"]["text"] == "Iteration")
    assert climbs["layout"]["xaxis"]["type"] == "linear" and climbs["data"][-1]["x"] == [1, 1]
    rows = engine.datasets.make("faithful").rows
    for k in (1, 2):
        survey = engine.studies.survey_starts(rows, engine.Recipe(k, algorithm="em"), ["random"], 1)
        assert not survey.never_parted(survey.runs[0])


def test_only_a_criterion_that_the_search_served_is_said_to_pick():
    labels = [each.label for each in open_page("selection", k_max=2, n=50).metric]
    assert labels[:2] == ["BIC picks", "Provisional: lowest AIC so far"]


def test_the_mini_batch_run_is_said_to_be_cut_off():
    words = result_of("mini-batch").explanation("en")
    assert "stops after 22 passes" in words and "at its cap after 12.8 passes" in words


def test_the_speakers_sentence_counts_what_the_matrix_shows():
    result = result_of("speakers")
    hearing = result.readings["noisy"].detail
    counts = hearing.trial.confusions[hearing.level]
    assert f"Of {counts.sum()} pieces, {counts.trace()} are named" in result.explanation("en")
    assert confusion_chart(counts, "abcd", 200).layout["xaxis"]["ticklabeloverflow"] == "allow"


def test_the_means_lie_on_top_of_the_crosses_which_the_question_does_not_show():
    result = result_of("sigma-to-zero")
    figure = PICTURES["centres"].draw(result.readings["narrow"], 520)
    _, crosses, means = (trace["marker"] for trace in figure.data)
    assert crosses["symbol"] == "x" and crosses["size"] > 2 * means["size"]
    assert result.experiment.preview == ("wide.mixture",)
    assert panels.filled_height(figure) == "calc((100cqw - 48px) * 2.222 + 50px)"


def test_an_empty_component_is_not_said_to_rest_on_no_rows():
    notice = engine.Notice("tiny_component", rows=1e-9)
    assert "样本太少（有效样本数为 0.0）" in notice.word(messages("zh")[notice.code])
