import numpy as np
import pytest
from PIL import Image

import engine
from tests.support.app import change, charts, open_page, run, spaces


def figures(app):
    return [metric.value for metric in app.metric]


def upload(app, file):
    return run(app.file_uploader[0].set_value((file.name, file.read_bytes(), "image/png")))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_figures_are_those_of_the_run(lang):
    app = open_page("images", lang, image="gradient", k=8)
    for method in engine.pictures.METHODS:
        result = engine.quantize(engine.images.sample("gradient"), 8, method)
        psnr, ratio, _, bits = figures(change(app, "method", method, lang))
        assert (psnr, ratio, bits) == (f"{result.psnr:.2f} dB", "7.8 : 1", "7,692")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_view_draws(lang):
    app = open_page("images", lang, image="gradient", k=256, dither=True, view="cloud")
    (cloud,) = spaces(app)
    assert len(cloud["ellipsoids"]["shapes"]) == 256 and cloud["dots"]["points"]
    curve = charts(change(app, "view", "curve", lang))[0]["data"]
    assert [len(trace["x"]) for trace in curve] == [8, 8, 8, 1]
    change(app, "task", "segment", lang)
    change(app, "position", True, lang)
    assert "".join(each.proto.body for each in app.get("html")).count("<img") == 1 + 4


def test_one_fit_serves_every_view_of_a_palette(monkeypatch):
    fitted, quantize = [], engine.quantize
    monkeypatch.setattr(
        engine, "quantize", lambda *a, **k: fitted.append(a[2]) or quantize(*a, **k)
    )
    app = open_page("images", image="gradient", k=5, seed=77)
    change(app, "view", "cloud")
    change(app, "method", "best")
    dithered = quantize(engine.images.sample("gradient"), 5, dither=True, seed=77)
    assert figures(change(app, "dither", True))[0] == f"{dithered.psnr:.2f} dB"
    assert sorted(fitted) == sorted(engine.pictures.METHODS)


def test_an_upload_outlives_a_refused_one_and_stays_in_its_session(fixtures):
    app = upload(open_page("images", image="gradient"), fixtures / "hard/few_colours.png")
    assert figures(app)[0] == "Lossless"
    assert "unchanged" in app.info[0].value
    upload(app, fixtures / "hard/cut_short.jpg")
    assert "damaged or incomplete" in app.error[0].value
    assert figures(app)[0] == "Lossless"
    assert spaces(change(app, "view", "cloud")) and charts(change(app, "view", "curve"))

    stranger = open_page("images", image="own", k=2)
    assert "Upload it again" in stranger.toast[0].value
    assert figures(stranger)[0].endswith("dB")


def test_segment_shares_are_those_of_the_whole_picture(tmp_path):
    ruled = np.full((1200, 3000, 3), 255, np.uint8)
    ruled[:, 3::6] = 0  # lines that a thinned copy misses or overstates
    Image.fromarray(ruled).save(file := tmp_path / "ruled.png")
    app = upload(open_page("images", task="segment", segments=2), file)
    gallery = "".join(each.proto.body for each in app.get("html"))
    assert "83.3%" in gallery and "16.7%" in gallery
