"""Typical MOG2 programs. Each must do the same with OpenCV's constructor and with ours."""

import cv2
import numpy as np
import pytest
import stillwatch
from scene import FLOOR, HEIGHT, WIDTH

BLOCK, SHADE = np.s_[20:44, 10:34], np.s_[20:44, 60:84]


def frame(number, occupied):
    image = FLOOR + np.random.default_rng(number).integers(0, 4, FLOOR.shape)
    if occupied:
        image[BLOCK] = (200, 40, 30)
        image[SHADE] = image[SHADE] * 0.7
    return image.astype(np.uint8)


@pytest.fixture(params=[cv2, stillwatch], ids=["opencv", "stillwatch"])
def create(request):
    return request.param.createBackgroundSubtractorMOG2


@pytest.mark.parametrize("history", [100, 500])
def test_a_motion_alarm_stops_once_the_object_has_faded_with_history(create, history):
    subtractor, alarms = create(history, 16, True), []
    for number in range(2 * history):
        mask = subtractor.apply(frame(number, number >= history))
        mask = cv2.threshold(mask, 200, 255, cv2.THRESH_BINARY)[1]
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if number > 0 and any(cv2.contourArea(contour) > 200 for contour in contours):
            alarms.append(number - history)
    assert alarms[0] == 0 and 0.05 * history < alarms[-1] < 0.2 * history


def test_a_tuner_changes_parameters_while_it_runs(create, tmp_path):
    subtractor = create(detectShadows=False)
    subtractor.setHistory(200)
    subtractor.setNMixtures(3)
    for number in range(100):
        subtractor.apply(frame(number, False))
    subtractor.setDetectShadows(True)
    subtractor.setShadowValue(50)
    mask = subtractor.apply(frame(100, True), learningRate=0)
    assert (np.median(mask[BLOCK]), np.median(mask[SHADE]), mask[60, 48]) == (255, 50, 0)

    faint = frame(101, False)
    faint[BLOCK] += np.array([24, 0, 0], np.uint8)
    seen = []
    for threshold in (4, 200):
        subtractor.setVarThreshold(threshold)
        seen.append(np.median(subtractor.apply(faint, None, 0)[BLOCK]))
    assert seen == [255, 0]

    subtractor.save(str(tmp_path / "saved.yml"))
    storage = cv2.FileStorage(str(tmp_path / "saved.yml"), cv2.FILE_STORAGE_READ)
    for other in (cv2.createBackgroundSubtractorMOG2(), create()):
        other.read(storage.getFirstTopLevelNode())
        assert (other.getHistory(), other.getVarThreshold(), other.getShadowValue()) == (
            200,
            200,
            50,
        )


def test_a_background_extractor_skips_known_objects_and_follows_a_new_size(create):
    subtractor, known = create(), np.zeros((HEIGHT, WIDTH), np.uint8)
    known[BLOCK] = known[:4] = 1
    for number in range(40):
        subtractor.apply(frame(number, False).astype(np.float32))
    for number in range(100):
        mask = subtractor.apply(frame(number, True).astype(np.float32), known, None, 0.1)
    assert np.array_equal(mask == 255, known == 1)
    background = subtractor.getBackgroundImage()
    assert background.dtype == np.float32
    assert np.abs(background[BLOCK] - FLOOR[BLOCK]).mean() < 4
    assert np.abs(background[SHADE] - 0.7 * FLOOR[SHADE]).mean() < 4
    assert subtractor.apply(np.zeros((20, 30), np.uint8)).shape == (20, 30)


def test_every_method_and_default_of_mog2_is_there():
    ours, theirs = stillwatch.createBackgroundSubtractorMOG2(), cv2.createBackgroundSubtractorMOG2()
    names = {name for name in dir(theirs) if not name.startswith("_")}
    assert names <= set(dir(ours))
    for name in {name for name in names if name.startswith("get")} - {"getBackgroundImage"}:
        assert getattr(ours, name)() == pytest.approx(getattr(theirs, name)())


def test_clear_forgets_the_scene():
    subtractor = stillwatch.createBackgroundSubtractorMOG2()
    subtractor.apply(frame(0, False))
    subtractor.clear()
    assert subtractor.empty() and not subtractor.apply(frame(1, True)).any()
