import zipfile

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import settle


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).click()
    return started.value


def test_an_upload_is_quantized_compared_segmented_and_downloaded(visit, fixtures):
    page = visit("/images?k=4&method=best&image=gradient")
    page.locator("input[type=file]").set_input_files(fixtures / "hard/exif_rotated.jpg")
    expect(page.get_by_text("96 × 64 pixels")).to_be_visible()
    settle(page)
    for picture in page.locator("figure img").all():
        assert picture.evaluate("img => [img.naturalWidth, img.naturalHeight]") == [96, 64]

    slider, figure = page.get_by_role("slider", name="Border between"), page.locator("figure")
    box = figure.bounding_box()
    assert box["y"] + box["height"] <= 720
    page.mouse.click(box["x"] + 0.8 * box["width"], box["y"] + 40)
    assert abs(float(slider.input_value()) - 80) < 1
    slider.press("Home")
    assert figure.evaluate("figure => figure.style.getPropertyValue('--cut')") == "0%"

    saved = download(page, "Download PNG")
    assert saved.suggested_filename == "exif_rotated-4.png"
    with Image.open(saved.path()) as image:
        assert image.mode == "P"
        assert np.allclose(image.convert("RGB").getpixel((24, 16)), (200, 30, 40), atol=6)

    page.get_by_text("Segment", exact=True).click()
    expect(page.get_by_alt_text("Segment 4")).to_be_visible()
    with zipfile.ZipFile(download(settle(page), "Download full-size maps (ZIP)").path()) as maps:
        assert len(maps.namelist()) == 2 + 4
