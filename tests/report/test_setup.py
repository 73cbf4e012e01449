"""The set-up page, as a browser shows it, and the config files that it saves."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
import tomllib
from playwright.sync_api import Page, expect, sync_playwright

COMMAND = os.environ.get("STILLWATCH", Path(__file__).parents[2] / "target/debug/stillwatch")
ODD_NAME = '</script><b>"Tür" 門.1'
CONFIG = f"""# The yard camera.
alarm_after = 4  # short, for a trial

# Drawn on the main stream.
[zone.{json.dumps(ODD_NAME)}]
polygon = "0,0 40,0 40,40"
frame_size = [640, 480]
# No cats.
min_area = 50  # pixels
"""
# A walker crosses from left to right. A box is then left in each half.
SCENE = (
    "color=0x789078:s=320x240:r=10:d=20,noise=c0s=30,loop=200:1,trim=duration=20,"
    "noise=alls=4:allf=t,drawbox=60:170:40:36:red:fill:enable='gte(t,10)',"
    "drawbox=220:170:40:36:blue:fill:enable='gte(t,10)'[room];"
    "color=yellow:s=24x60:r=10[walker];[room][walker]overlay=(t-3)*60-24:60:shortest=1"
)
Open = Callable[..., Page]


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("setup")
    encode = ["ffmpeg", "-v", "error", "-filter_complex", SCENE, "-pix_fmt", "yuv420p", "yard.y4m"]
    subprocess.run(encode, cwd=folder, check=True)
    (folder / "yard.toml").write_text(CONFIG, encoding="utf-8-sig", newline="\r\n")
    setup = [COMMAND, "setup", "yard.y4m", "--out", "page.html", "--config", "yard.toml"]
    subprocess.run(setup, cwd=folder, check=True)
    return folder


@pytest.fixture
def open_page(folder: Path) -> Iterator[Open]:
    """Opens the page with no network. Any error, or request for another file, fails the test."""
    trouble: list[object] = []
    address = (folder / "page.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def opened(**options: Any) -> Page:
            page = browser.new_page(offline=True, **options)
            page.on("pageerror", lambda it: trouble.append(it))
            page.on("console", lambda it: trouble.append(it.text) if it.type == "error" else None)
            own = (address, "blob:", "data:")
            page.on("request", lambda it: None if it.url.startswith(own) else trouble.append(it))
            page.goto(address)
            return page

        yield opened
    assert trouble == []


def on_screen(page: Page, x: float, y: float) -> tuple[float, float]:
    page.locator("#stage").scroll_into_view_if_needed()
    box = page.locator("#stage").bounding_box()
    assert box
    return box["x"] + x / 320 * box["width"], box["y"] + y / 240 * box["height"]


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def save(page: Page, path: Path) -> dict[str, Any]:
    with page.expect_download() as download:
        press(page, "Save config file")
    assert download.value.suggested_filename == "yard.toml"
    download.value.save_as(path)
    return tomllib.loads(path.read_text(encoding="utf-8"))


def flat(points: list[Any]) -> Any:
    return pytest.approx([value for point in points for value in point], abs=1)


def test_a_drawn_zone_and_line_give_the_expected_events(folder: Path, open_page: Open) -> None:
    page = open_page()
    press(page, "Add zone")
    for corner in [(20, 150), (150, 150), (120, 200), (20, 230), (20, 150)]:
        page.mouse.click(*on_screen(page, *corner))
    page.get_by_label("Name").fill("porch")
    page.mouse.move(*on_screen(page, 120, 200))
    page.mouse.down()
    page.mouse.move(*on_screen(page, 150, 230), steps=3)
    page.mouse.up()
    press(page, "Add line")
    for end in [(180, 30), (180, 145)]:
        page.mouse.click(*on_screen(page, *end))
    page.get_by_label("Name").fill("gate")
    page.get_by_label("Report crossings").select_option("left_to_right")

    saved = save(page, folder / "saved.toml")
    assert sum(saved["zone"]["porch"]["polygon"], []) == flat(
        [(20, 150), (150, 150), (150, 230), (20, 230)]
    )
    assert saved["zone"][ODD_NAME] == tomllib.loads(CONFIG)["zone"][ODD_NAME]
    kept = (folder / "saved.toml").read_text(encoding="utf-8").splitlines()
    assert all(line in kept for line in CONFIG.splitlines() if "#" in line)

    detect = [COMMAND, "detect", "yard.y4m", "--config", "saved.toml", "--events", "-"]
    lines = subprocess.run(detect, cwd=folder, check=True, capture_output=True).stdout.splitlines()
    events = [json.loads(line) for line in lines]
    crossings = [(it["line"], it["direction"]) for it in events if it["event"] == "line_crossed"]
    assert crossings == [("gate", "left_to_right")]
    [alarm] = [it for it in events if it["event"] == "abandoned"]
    assert alarm["zone"] == "porch" and alarm["box"][0] < 100 and alarm["time"] < 16


def test_a_finger_draws_and_edits_on_a_phone(folder: Path, open_page: Open) -> None:
    page = open_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    place = on_screen(page, 0, 0)
    press(page, "Add ignored area")
    assert on_screen(page, 0, 0) == place
    for corner in [(200, 100), (300, 100), (300, 200)]:
        page.touchscreen.tap(*on_screen(page, *corner))
    press(page, "Finish")

    # Dragging the middle of the last side makes a fourth corner.
    touch = page.context.new_cdp_session(page)
    path = [on_screen(page, 250 - step, 150 + step) for step in range(0, 51, 10)]
    for kind, (x, y) in zip(["touchStart"] + ["touchMove"] * 5, path, strict=True):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    area = save(page, folder / "phone.toml")["zone"]["ignored1"]
    assert area["ignore"] is True and area["frame_size"] == [320, 240]
    assert sum(area["polygon"], []) == flat([(200, 100), (300, 100), (300, 200), (200, 200)])

    page.get_by_label("Name").fill(ODD_NAME)
    expect(page.get_by_text("is used twice")).to_be_visible()
    expect(page.get_by_role("button", name="Save config file")).to_be_disabled()
    press(page, "Delete")
    expect(page.get_by_role("listitem")).to_have_count(1)
    for _ in range(3):
        press(page, "Undo")
    assert len(save(page, folder / "phone.toml")["zone"]["ignored1"]["polygon"]) == 3


def test_the_heat_map_shows_where_the_walker_went(open_page: Open) -> None:
    opacity = """async ([x, y]) => {
        const image = document.getElementById("heat");
        await image.decode();
        const canvas = new OffscreenCanvas(320, 240).getContext("2d");
        canvas.drawImage(image, 0, 0, 320, 240);
        return canvas.getImageData(x, y, 1, 1).data[3];
    }"""
    page = open_page()
    empty, walked, occupied = (
        page.evaluate(opacity, at) for at in ([160, 20], [160, 90], [80, 190])
    )
    assert 0 == empty < walked < occupied
