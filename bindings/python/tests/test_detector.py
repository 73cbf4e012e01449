"""Events, settings, steering and saved state."""

import copy
import doctest
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import stillwatch
from scene import BAG, HEIGHT, ON_BAG, WIDTH, play, render
from stillwatch import DataError, Detector, Error, LayoutError, PixelClass

EVERYWHERE = [(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)]


def alarms(events):
    return [event for event in events if event.kind == "abandoned"]


def test_the_example_in_the_docstring_runs():
    assert doctest.testmod(stillwatch)[:2] == (0, 3)


def test_a_bag_is_reported_listed_and_dismissed():
    detector = Detector(alarm_after=3, **{"zone.hall.polygon": EVERYWHERE})
    # The walker is taken for the bag's owner, so the timer starts when they have passed.
    _, events = play(detector, range(90))
    (alarm,) = alarms(events)
    assert alarm.time - alarm.owner_left == pytest.approx(3, abs=0.3)
    assert (alarm.zone, alarm.time) == ("hall", pytest.approx(alarm.frame / 10))
    assert np.allclose(alarm.box, BAG, atol=3) and alarm.since == pytest.approx(3, abs=0.5)
    assert pickle.loads(pickle.dumps(alarm)) == alarm
    assert [(bag.id, bag.abandoned) for bag in detector.objects] == [(alarm.id, True)]
    assert detector.classes()[ON_BAG] == PixelClass.STATIC
    assert (detector.warm, detector.frames, detector.time) == (True, 90, pytest.approx(8.9))

    detector.dismiss(alarm.id)
    masks, _ = play(detector, range(90, 104))
    assert masks[-1][ON_BAG] == 0
    with pytest.raises(Error, match="no static object"):
        detector.dismiss(alarm.id)


def test_a_walker_gives_motion_a_blob_a_track_and_probability():
    detector = Detector(tracking=True, probability=True, **{"zone.hall.polygon": EVERYWHERE})
    masks, events = play(detector, range(45), bag_from=99)
    told = [(event.kind, event.zone) for event in events]
    assert told == [("motion_start", "hall"), ("entered", "hall")]
    assert detector.in_motion() and detector.in_motion("hall") and detector.motion_cells.any()
    (blob,), (track,) = detector.blobs, detector.tracks
    assert blob.moving and blob.area == np.count_nonzero(masks[-1])
    assert track.kind == "pedestrian" and track.velocity[0] == pytest.approx(30, abs=8)
    x, y = map(int, blob.centroid)
    assert detector.probability()[y, x] > 200 and detector.probability()[ON_BAG] < 50
    with pytest.raises(Error, match="no zone `door`"):
        detector.in_motion("door")


def test_depth_finds_what_colour_cannot():
    detector, depth = Detector("sgmm", depth=True), np.full((HEIGHT, WIDTH), 3000, np.uint16)
    for number in range(24):
        depth[48:66, 38:56] = 3000 if number < 23 else 1500
        mask = detector.apply(render(number), timestamp=number / 10, depth=depth)
    assert mask[ON_BAG] == 255
    with pytest.raises(Error, match="`depth`"):
        Detector().apply(render(0), depth=depth)


def test_settings_are_checked_at_once_and_change_all_or_none():
    with pytest.raises(Error, match="nearest is `alarm_after`"):
        Detector(alarm_afer=5)
    with pytest.raises(Error, match="embedded"):
        Detector("fast")
    with pytest.raises(Error, match="nv12"):
        Detector(format="yuv")
    detector = Detector(stabilise=False)
    detector.configure(alarm_after=7.5)
    with pytest.raises(Error, match="cannot change"):
        detector.configure(alarm_after=9, threads=2)
    assert (detector.settings["alarm_after"], detector.settings["stabilise"]) == ("7.5", "false")
    assert {
        setting.key: setting.default for setting in stillwatch.settings()
    } == Detector().settings
    assert stillwatch.memory_needed(1280, 720, preset="embedded") < stillwatch.memory_needed(
        1280, 720
    )


@pytest.mark.parametrize("timestamp", [-1, float("nan"), float("inf")])
def test_an_impossible_timestamp_is_refused(timestamp):
    with pytest.raises(Error, match="timestamp"):
        Detector().apply(render(0), timestamp=timestamp)


def test_masks_and_the_empty_scene_can_be_set_before_the_first_frame():
    detector, left_of_bag = Detector(), np.zeros((HEIGHT, WIDTH), bool)
    with pytest.raises(Error, match="not seen a frame"):
        detector.getBackgroundImage()
    left_of_bag[:, : ON_BAG[1]] = True
    detector.set_ignore_mask(left_of_bag)
    detector.set_do_not_learn_mask(~left_of_bag)
    detector.set_empty_scene(render(0))
    mask = detector.apply(render(1, bag_from=0))
    assert detector.warm and mask.any() and not mask[left_of_bag].any()
    assert np.array_equal(detector.classes() == PixelClass.IGNORED, left_of_bag)
    with pytest.raises(Error, match="3×2"):
        detector.set_ignore_mask(np.ones((2, 3)))
    detector.set_ignore_mask(None)
    detector.reset()
    assert not detector.warm


@pytest.mark.parametrize(
    ("rate", "frozen", "stays"),
    [(0, False, True), (0.1, False, False), (0.1, True, True), (1, False, False)],
)
def test_the_learning_rate_follows_opencv(rate, frozen, stays):
    detector = Detector("sgmm")
    play(detector, range(25))
    detector.frozen = frozen
    for number in range(30, 80):
        mask = detector.apply(render(number), learningRate=rate)
    assert bool(mask[ON_BAG]) == stays


def test_case_18_another_layout_is_an_error_until_one_restart():
    detector, grey = Detector(), np.zeros((20, 30), np.uint8)
    play(detector, range(30))
    before = detector.snapshot()
    with pytest.raises(LayoutError, match=r"96×72 BGR.*30×20 GRAY8"):
        detector.apply(grey)
    assert detector.snapshot() == before
    detector.restart()
    assert detector.apply(grey).shape == grey.shape
    assert [event.frame for event in detector.events if event.kind == "scene_change"] == [30]


def test_case_23_a_pickled_detector_goes_on_identically_in_a_new_process():
    detector = Detector(alarm_after=3, tracking=True, shadows=True)
    play(detector, range(500), bag_from=485)
    script = (
        "import pickle, sys, scene; detector = pickle.load(sys.stdin.buffer);"
        "pickle.dump(scene.play(detector, range(500, 560), bag_from=485), sys.stdout.buffer)"
    )
    command, here = [sys.executable, "-c", script], Path(__file__).parent
    masks, events = pickle.loads(
        subprocess.check_output(command, input=pickle.dumps(detector), cwd=here)
    )
    expected_masks, expected_events = play(detector, range(500, 560), bag_from=485)
    assert np.array_equal(masks, expected_masks) and events == expected_events and alarms(events)


@pytest.mark.parametrize("preset", stillwatch.presets())
def test_a_copy_made_before_the_first_frame_is_the_same_detector(preset):
    detector = Detector(preset, format="rgb", sensitivity=0.7)
    twin = copy.deepcopy(detector)
    play(detector, range(5))
    play(twin, range(5))
    assert twin.snapshot() == detector.snapshot()


def test_a_snapshot_restores_on_any_threads_unless_damaged():
    detector = Detector(threads=2)
    play(detector, range(30))
    restored = Detector.restore(detector.snapshot(), threads=1)
    assert restored.settings["threads"] == "1"
    assert np.array_equal(play(restored, range(30, 40))[0], play(detector, range(30, 40))[0])
    with pytest.raises(DataError, match="truncated"):
        Detector.restore(detector.snapshot()[:-1])


def test_case_24_many_detectors_are_independent_and_start_no_thread():
    def watch(camera):
        return play(Detector(), range(20, 34), camera=camera)[0]

    threads = set(os.listdir("/proc/self/task"))
    alone, detectors = [watch(camera) for camera in range(64)], [Detector() for _ in range(64)]
    for number in range(20, 34):
        for camera, detector in enumerate(detectors):
            assert np.array_equal(
                play(detector, [number], camera=camera)[0][0], alone[camera][number - 20]
            )
    assert set(os.listdir("/proc/self/task")) <= threads
    with ThreadPoolExecutor(8) as hosts:
        assert np.array_equal(list(hosts.map(watch, range(64))), alone)


@pytest.mark.parametrize("preset", ["kde", "histogram", "block-motion"])
def test_other_background_models_give_masks_tracks_and_snapshots(preset):
    detector = Detector(preset, probability=True, tracking=True)
    masks, _ = play(detector, range(15, 36))
    assert 374 <= np.count_nonzero(masks[-1]) < 600
    twin = Detector.restore(detector.snapshot())
    assert np.array_equal(play(detector, range(36, 40))[0], play(twin, range(36, 40))[0])
    assert detector.probability().max() == 255
