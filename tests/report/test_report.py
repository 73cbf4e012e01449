"""The report, as a browser shows it. docs/summaries.md says how to run these tests."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

COMMAND = os.environ.get("STILLWATCH", Path(__file__).parents[2] / "target/debug/stillwatch")
FILE_NAME = "<img src=x onerror=alert(1)> & #1.mp4"
ZONE_NAME = "</script><b>Tür 門</b>"

# Two boxes are left and taken, one in each half of the view, and a third crosses it.
SCENE = (
    "color=0x789078:s=320x240:r=10:d=60,noise=c0s=30,loop=600:1,trim=duration=60,noise=alls=4:allf=t,"
    "drawbox=60:150:40:36:red:fill:enable='between(t,10,25)',"
    "drawbox=220:150:40:36:blue:fill:enable='between(t,35,50)'[room];"
    "color=yellow:s=24x60:r=10[walker];[room][walker]overlay=(t-4)*80:40:shortest=1"
)


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """A report that has been moved away from its video."""
    folder = tmp_path_factory.mktemp("made")
    encode = ["ffmpeg", "-v", "error", "-filter_complex", SCENE, "-preset", "ultrafast", FILE_NAME]
    subprocess.run(encode, cwd=folder, check=True)
    summarize = [COMMAND, "summarize", FILE_NAME, "--out", "s.mp4", "--report", "r.html"]
    summarize += [
        "--alarm-after",
        "5",
        "--set",
        f"zone.{ZONE_NAME}.polygon=0,0 160,0 160,240 0,240",
    ]
    summarize += ["--set", "zone.east.polygon=160,0 320,0 320,240 160,240"]
    subprocess.run(summarize, cwd=folder, check=True)
    return Path(shutil.move(folder / "r.html", tmp_path_factory.mktemp("moved")))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, report):
    """The report with no network. Any error, dialog or request for another file fails the test."""
    page, trouble = browser.new_page(offline=True), []
    for name in ("pageerror", "dialog"):
        page.on(name, lambda it: trouble.append(it))
    page.on("console", lambda it: it.type == "error" and trouble.append(it.text))
    own = (report.as_uri(), "blob:", "data:")
    page.on("request", lambda it: it.url.startswith(own) or trouble.append(it.url))
    page.goto(report.as_uri())
    expect(page.locator("video")).to_have_js_property("videoWidth", 320)
    # The tests look at where the player has jumped to, before it plays on.
    page.evaluate("player.playbackRate = 0")
    yield page
    page.close()
    assert trouble == []


def source_time(page):
    expect(page.locator("video")).to_have_js_property("seeking", False)
    return float(page.get_by_role("slider").input_value())


def colour_in_video(page, x, y):
    expect(page.locator("video")).to_have_js_property("seeking", False)
    return page.evaluate(
        """([x, y]) => {
            const pen = new OffscreenCanvas(320, 240).getContext("2d");
            pen.drawImage(player, 0, 0);
            return [...pen.getImageData(x, y, 1, 1).data];
        }""",
        [x, y],
    )


def test_names_stay_text(page):
    expect(page.get_by_role("heading", level=1)).to_have_text(FILE_NAME)
    expect(page.locator(".card").first).to_contain_text(ZONE_NAME)
    expect(page.locator("b, img[src=x]")).to_have_count(0)


def test_events_are_listed_with_pictures_from_before_and_after(page):
    names = ["Abandoned #1", "Cleared #1", "Abandoned #2", "Cleared #2"]
    expect(page.locator(".card .name")).to_have_text(names)
    redness = page.locator(".card img").evaluate_all(
        """(images) => Promise.all(images.slice(0, 4).map(async (image) => {
            await image.decode();
            const pen = new OffscreenCanvas(1, 1).getContext("2d");
            const outline = image.nextElementSibling;
            const x = outline.offsetLeft + outline.offsetWidth / 2;
            const y = outline.offsetTop + outline.offsetHeight / 2;
            pen.drawImage(image, -x, -y, image.width, image.height);
            const [red, green] = pen.getImageData(0, 0, 1, 1).data;
            return red - green;
        }))"""
    )
    assert [level > 100 for level in redness] == [False, True, True, False]


def test_a_click_plays_from_just_before_the_event(page):
    card = page.locator(".card").nth(2)
    card.click()
    expect(page.locator("video")).to_have_js_property("paused", False)
    assert source_time(page) == pytest.approx(34, abs=0.6)
    red, _, blue, _ = colour_in_video(page, 240, 168)
    assert abs(blue - red) < 40

    card.get_by_role("button", name="Play the alarm").click()
    assert source_time(page) == pytest.approx(40, abs=0.6)
    red, _, blue, _ = colour_in_video(page, 240, 168)
    assert blue - red > 150


def test_filters_narrow_the_list_and_motion_starts_off(page):
    cards, motion = page.locator(".card"), page.get_by_label("Motion")
    expect(motion).not_to_be_checked()
    motion.check()
    expect(cards.first).to_contain_text("Motion start")
    motion.uncheck()
    page.get_by_label("Cleared").uncheck()
    expect(cards).to_have_count(2)
    page.locator("select").select_option(ZONE_NAME)
    expect(cards.locator(".name")).to_have_text(["Abandoned #1"])
    page.locator("select").select_option(index=0)
    page.get_by_label("From").fill("0:30")
    expect(cards.locator(".name")).to_have_text(["Abandoned #2"])
    page.get_by_label("From").fill("soon")
    expect(page.get_by_role("alert")).to_contain_text("Write a time like")


def test_the_keyboard_reaches_events_and_the_timeline(page):
    for key, time in [("n", 9), ("n", 23.6), ("p", 9)]:
        page.keyboard.press(key)
        assert source_time(page) == pytest.approx(time, abs=0.8)
    page.keyboard.press("k")
    expect(page.locator("video")).to_have_js_property("paused", True)

    page.locator("select").focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert source_time(page) == pytest.approx(15, abs=0.6)

    page.get_by_role("slider").press("Home")
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    assert source_time(page) == pytest.approx(3, abs=0.3)


def test_a_click_on_the_timeline_goes_to_that_time(page):
    page.get_by_role("slider").click()
    assert source_time(page) == pytest.approx(30, abs=1)


def test_it_fits_a_phone_and_a_tap_brings_the_player_into_view(page):
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator(".card").last.click()
    expect(page.locator("video")).to_be_in_viewport(ratio=0.95)
