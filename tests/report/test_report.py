"""The report, as a browser shows it. docs/report.md says how to run these tests."""

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

COMMAND = os.environ.get("STILLWATCH", Path(__file__).parents[2] / "target/debug/stillwatch")
FILE_NAME = "<img src=x onerror=alert(1)> & #1.mp4"
ZONE_NAME = "@</script><b>Tür 門</b>"


def room(size, seconds):
    still = f"color=0x789078:s={size}:r=10:d=1,noise=c0s=30,loop=-1:1,setpts=N/10/TB"
    return f"{still},trim=duration={seconds},noise=alls=4:allf=t"


def walker(colour, x, y):
    return f"[room];color={colour}:s=50x90:r=10[it];[room][it]overlay='{x}':{y}:shortest=1"


# Yellow crosses the view. Magenta puts a red box down at 12 s, and white hides it at 17 s. Cyan
# stands in front of it from 29.5 s, and has taken it by 32 s. A blue box stays from 50 s to 65 s.
HALL = (
    room("320x240", 80)
    + ",drawbox=60:150:40:36:red:fill:enable='between(t,12,31)'"
    + ",drawbox=220:150:40:36:blue:fill:enable='between(t,50,65)'"
    + walker("yellow", "(t-4)*80", 14)
    + walker("magenta", "55-abs(t-12)*70", 105)
    + walker("white", "55+(t-17)*110", 105)
    + walker("cyan", "55+max(abs(t-30.5)-1,0)*60", 105)
)
# Something crosses this one every four seconds.
STREET = (
    room("96x72", 240)
    + "[room];color=yellow:s=10x18:r=10[it];"
    + "[room][it]overlay='mod(t,4)*40-12':'mod(floor(t/4)*19,54)':shortest=1"
)
IS_RED = "r > 180 && g < 80 && b < 80"
IS_CYAN = "r < 80 && g > 180 && b > 180"
IS_MAGENTA = "r > 180 && g < 80 && b > 180"


def encode(scene, path):
    command = ["ffmpeg", "-v", "error", "-filter_complex", scene, "-preset", "ultrafast", path]
    subprocess.run(command, check=True)


def summarize(folder, name, *words):
    subprocess.run([COMMAND, "summarize", *words, "--report", name], cwd=folder, check=True)
    return folder / name


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    """A folder with the hall's video, index and report."""
    folder = tmp_path_factory.mktemp("hall")
    encode(HALL, folder / FILE_NAME)
    words = [FILE_NAME, "--index", "i.swi", "--out", "s.mp4", "--alarm-after", "5"]
    words += ["--set", f"zone.{ZONE_NAME}.polygon=0,0 160,0 160,240 0,240"]
    words += ["--set", "zone.east.polygon=160,0 320,0 320,240 160,240"]
    summarize(folder, "r.html", *words)
    (folder / "s.mp4").unlink()
    return folder


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    """A report with no video, of two recordings with a gap and over a hundred motions."""
    folder = tmp_path_factory.mktemp("street")
    encode(STREET, folder / "2027-01-04_08-00-00.mp4")
    shutil.copy(folder / "2027-01-04_08-00-00.mp4", folder / "2027-01-04_08-10-00.mp4")
    return summarize(folder, "r.html", ".", "--set", "motion_hold=0.5", "--time-zone", "+01:00")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a report with no network. Any error, dialog or request for a file fails the test."""
    context, trouble = browser.new_context(offline=True), []

    def visit(address):
        page, address = context.new_page(), address if "#" in str(address) else address.as_uri()
        for name in ("pageerror", "dialog"):
            page.on(name, lambda it: trouble.append(it))
        page.on("console", lambda it: it.type == "error" and trouble.append(it.text))
        own = (address.split("#")[0], "blob:", "data:")
        page.on("request", lambda it: it.url.startswith(own) or trouble.append(it.url))
        page.goto(address)
        if page.locator("video").is_visible():
            expect(page.locator("video")).to_have_js_property("videoWidth", 320)
            # The tests look at where the player has jumped to, before it plays on.
            page.evaluate("void (player.play = async () => (window.asked = true))")
        return page

    yield visit
    context.close()
    assert trouble == []


@pytest.fixture
def page(visit, hall):
    return visit(hall / "r.html")


def source_time(page):
    expect(page.locator("video")).to_have_js_property("seeking", False)
    return float(page.get_by_role("slider").input_value())


def go_to(page, time):
    page.get_by_role("slider").fill(str(time))
    return source_time(page)


def count_pixels(picture, condition, rows="0, height"):
    """How many pixels of an image or a video meet a condition on r, g and b."""
    return picture.evaluate(
        f"""async (picture) => {{
            await picture.decode?.();
            while (picture.seeking) await new Promise(requestAnimationFrame);
            const width = picture.naturalWidth ?? picture.videoWidth;
            const height = picture.naturalHeight ?? picture.videoHeight;
            const pen = new OffscreenCanvas(width, height).getContext("2d");
            pen.drawImage(picture, 0, 0);
            const [top, rows] = [{rows}];
            const {{ data }} = pen.getImageData(0, top, width, rows);
            let count = 0;
            for (let at = 0; at < data.length; at += 4) {{
                const [r, g, b] = [data[at], data[at + 1], data[at + 2]];
                if ({condition}) count++;
            }}
            return count;
        }}"""
    )


def names(page):
    return expect(page.locator(".card .name"))


def test_names_stay_text(page):
    expect(page.get_by_role("heading", level=1)).to_have_text(FILE_NAME)
    expect(page.locator(".card").first).to_contain_text(ZONE_NAME)
    expect(page.locator("b, img[src=x]")).to_have_count(0)


def test_an_object_or_a_motion_is_one_card_with_a_span(page):
    names(page).to_have_text([re.compile(r"Abandoned #\d")] * 2)
    expect(page.locator(".card .time").last).to_have_text(re.compile(r"00:(49|50) – 01:0[456]"))
    page.get_by_label("Motion").check()
    names(page).to_contain_text(["Motion", "Abandoned"])
    expect(page.locator(".card .time").first).to_have_text(re.compile(r"00:0\d – 00:\d\d"))


def test_pictures_show_the_object_unhidden_and_who_handled_it(page):
    card = page.locator(".card").first
    red = {it: count_pixels(card.get_by_alt_text(it), IS_RED) for it in ["Before", "After"]}
    assert red == {"Before": 0, "After": 0}
    assert count_pixels(card.get_by_alt_text("At rest"), IS_RED) > 1300
    for caption, person in [("Put down", IS_MAGENTA), ("Picked up", IS_CYAN)]:
        assert count_pixels(card.get_by_alt_text(caption), IS_RED) > 900
        assert count_pixels(card.get_by_alt_text(caption), person) > 1500


def test_captions_carry_times_and_cover_nothing(page):
    figure = page.locator(".card figure", has_text="Picked up").first
    expect(figure).to_have_text(re.compile("Picked up 00:2[89]"))
    image, caption = (figure.locator(it).bounding_box() for it in ["img", "figcaption"])
    assert caption["y"] >= image["y"] + image["height"] - 1


def test_a_picture_enlarges_and_can_be_saved(page):
    small = page.locator(".card").first.get_by_alt_text("At rest")
    small.click()
    large = page.get_by_role("dialog").get_by_role("img")
    assert large.bounding_box()["width"] > 3 * small.bounding_box()["width"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Save picture").click()
    assert re.fullmatch(r"abandoned-\d-at-rest-00-\d\d\.jpg", download.value.suggested_filename)
    assert download.value.path().read_bytes().startswith(b"\xff\xd8")
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_pick_up_plays_from_before_the_object_is_hidden(page):
    page.locator(".card .moments").first.get_by_role("button", name="Picked up").click()
    assert 26.5 < source_time(page) < 28.6 and page.evaluate("asked")
    assert count_pixels(page.locator("video"), IS_RED) > 1200
    page.locator(".card .details").last.click()
    assert source_time(page) == pytest.approx(49, abs=1)


def test_text_can_be_selected_without_playing(page):
    box = page.locator(".card .details").first.bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + 120, box["y"] + 8)
    page.mouse.up()
    assert page.evaluate("String(getSelection())").startswith("Taken away")
    assert source_time(page) == 0


def test_a_link_restores_the_filters_and_the_place(page, visit):
    page.get_by_label("Motion").check()
    page.get_by_label("From").fill("40")
    page.locator("select").select_option("east")
    card = page.locator(".card", has_text="Abandoned")
    card.locator(".moments").get_by_role("button", name="Picked up").click()
    time = source_time(page)
    card.get_by_role("link").click()

    other = visit(page.url)
    expect(other.get_by_label("From")).to_have_value("40")
    expect(other.get_by_label("Motion")).to_be_checked()
    expect(other.locator("select")).to_have_value("east")
    expect(other.locator(".card[aria-current=true]", has_text="Abandoned")).to_be_in_viewport()
    assert source_time(other) == time > 60


def exported(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_the_list_is_exported_with_names_as_text(page):
    rows = exported(page)
    assert [row["zone"] for row in rows] == ["'" + ZONE_NAME, "east"]
    assert rows[1]["file"] == FILE_NAME and float(rows[1]["start"]) == pytest.approx(50, abs=1)


def test_printing_and_exporting_take_every_event(visit, street):
    page = visit(street)
    expect(page.locator(".card")).to_have_count(100)
    rows = exported(page)
    assert len(rows) > 110 and rows[-1]["start_utc"].startswith("2027-01-04T07:13:5")
    page.pdf()
    expect(page.locator(".card")).to_have_count(len(rows))


def test_the_time_filter_finds_what_is_going_on(page):
    page.get_by_label("From").fill("57")
    page.get_by_label("To", exact=True).fill("58")
    expect(page.locator(".card")).to_contain_text(["Zone east"])
    expect(page.locator(".card")).to_have_count(1)


def test_the_filter_takes_the_times_that_the_command_does(page, visit, street):
    for text, count in [("1m", 1), ("0.2 min", 2), ("1:10", 0), ("20s", 2), ("1h", 0)]:
        page.get_by_label("From").fill(text)
        expect(page.locator(".card")).to_have_count(count)
        expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("From").fill("soon")
    expect(page.get_by_role("alert")).to_contain_text("Write a time like")

    dated = visit(street)
    dated.get_by_label("From").fill("2027-01-04 08:05")
    expect(dated.locator(".card .time").first).to_contain_text("2027-01-04 08:10:0")
    expect(dated.locator("#facts")).to_contain_text("07:59 of video")


def test_an_empty_list_says_why(page, visit, tmp_path):
    page.get_by_label("Abandoned").uncheck()
    expect(page.locator("#empty")).to_contain_text("Tick another kind")
    page.get_by_label("From").fill("78")
    expect(page.locator("#empty")).to_have_text("No event matches these filters.")
    encode(room("96x72", 3), tmp_path / "still.mp4")
    still = visit(summarize(tmp_path, "r.html", "still.mp4"))
    expect(still.locator("#empty")).to_contain_text("Nothing moved")


def test_next_previous_and_the_highlight_follow_the_video(page):
    page.keyboard.press("n")
    assert source_time(page) == pytest.approx(11, abs=1.2)
    current = page.locator(".card[aria-current=true]")
    expect(current).to_contain_text(ZONE_NAME)
    go_to(page, 42)
    expect(current).to_have_count(0)
    page.keyboard.press("n")
    assert source_time(page) == pytest.approx(49, abs=1)
    expect(current).to_contain_text("east")
    go_to(page, 42)
    page.keyboard.press("p")
    assert source_time(page) == pytest.approx(27.5, abs=1.1)
    # The player's own controls move it too.
    page.evaluate("player.currentTime = player.duration")
    expect(current).to_have_count(0)


def test_keys_work_after_a_filter_is_used(page):
    page.locator("select").focus()
    page.keyboard.press("n")
    first = source_time(page)
    page.get_by_label("From").press_sequentially("0.5min")
    assert source_time(page) == first > 0
    page.keyboard.press("n")
    assert source_time(page) > first
    expect(page.get_by_label("From")).to_have_value("0.5min")
    page.evaluate("asked = false")
    page.keyboard.press("k")
    assert page.evaluate("asked")


def test_the_timeline_takes_clicks_and_arrow_keys(page):
    page.get_by_role("slider").click()
    middle = source_time(page)
    assert middle == pytest.approx(40, abs=1.5)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert 1.5 < source_time(page) - middle < 4


@pytest.mark.parametrize("pace", [("--max-speed", "inf"), ("--duration", "2")])
def test_the_clock_is_that_of_the_picture(visit, hall, pace):
    page = visit(
        summarize(hall, "fast.html", FILE_NAME, "--index", "i.swi", "--out", "f.mp4", *pace)
    )
    video, frames = page.locator("video"), round(page.evaluate("player.duration") * 30)
    for frame in [*range(0, 6), *range(6, frames, frames // 12), frames - 1]:
        page.evaluate(
            """(time) => new Promise((done) => {
                player.onseeked = done;
                player.currentTime = time;
            })""",
            (frame + 0.5) / 30,
        )
        # The amber bar at the picture's foot grows by four pixels a second.
        shown = count_pixels(video, "r - b > 110", rows="239, 1") / 4
        assert source_time(page) == pytest.approx(shown, abs=1)


def test_a_motion_card_plays_about_as_slowly_as_it_happened(page):
    page.get_by_label("Motion").check()
    page.locator(".card .moments").first.get_by_role("button", name="Show").click()
    rates = page.evaluate(
        """() => new Promise((done) => {
            delete player.play;
            const rates = [];
            player.onratechange = () => rates.push(player.playbackRate);
            player.addEventListener("timeupdate", () => position.value > 6.5 && done(rates));
            player.play();
        })"""
    )
    assert min(rates) < 0.4
    go_to(page, 75)
    assert page.evaluate("player.playbackRate") == 1


def test_without_a_video_nothing_speaks_of_one(visit, street):
    page = visit(street)
    assert not re.search("summary|play|▸", page.locator("body").inner_text(), re.IGNORECASE)
    for _ in range(2):
        page.get_by_role("button", name="Next event").click()
    expect(page.locator(".card").nth(1)).to_have_attribute("aria-current", "true")


def test_a_box_on_the_heat_map_lists_the_times_of_activity_there(page):
    page.get_by_text("Search by place").click()
    area = page.locator("#heat").bounding_box()

    def drag(*corners):
        for (x, y), button in zip(corners, [page.mouse.down, page.mouse.up], strict=True):
            scale = area["width"] / 320
            page.mouse.move(area["x"] + x * scale, area["y"] + y * scale)
            button()

    heat = "([x, y]) => document.querySelector('canvas').getContext('2d').getImageData(x, y, 1, 1)"
    assert [page.evaluate(heat + ".data[3]", it) > 0 for it in [(16, 5), (16, 23)]] == [True, False]
    drag((240, 60), (200, 30))
    expect(page.locator("#hits button")).to_have_text([re.compile("00:0[56] – 00:0[67]")])
    page.locator("#hits button").click()
    assert source_time(page) == pytest.approx(5, abs=1.1)
    drag((10, 220), (300, 235))
    expect(page.locator("#hit-count")).to_have_text("Nothing moved in the box.")


def test_on_a_phone_a_tap_keeps_the_place_in_the_list_and_the_player_in_view(page):
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    button = page.locator(".card .moments").last.get_by_role("button", name="Picked up")
    button.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    button.click()
    assert source_time(page) > 60 and page.evaluate("scrollY") == scrolled > 300
    expect(page.locator("video")).to_be_in_viewport(ratio=0.95)
