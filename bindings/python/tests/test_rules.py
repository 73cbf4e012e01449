"""Zones, lines and size limits."""

import pickle

import numpy as np
import pytest
import stillwatch
from scene import HEIGHT, WIDTH, play, render
from stillwatch import Detector, Error

AROUND_THE_BAG = [(30, 44), (70, 44), (70, 70), (30, 70)]


@pytest.mark.parametrize("with_mask", [False, True])
def test_zones_and_size_limits_are_in_the_pixels_of_the_first_frame(with_mask):
    detector = Detector(alarm_after=3, min_area=100, **{"zone.door.polygon": AROUND_THE_BAG})
    if with_mask:
        detector.set_ignore_mask(np.zeros((HEIGHT, WIDTH), np.uint8))
    detector = pickle.loads(pickle.dumps(detector))
    _, events = play(detector, range(90))
    assert [event.zone for event in events if event.kind == "abandoned"] == ["door"]
    assert detector.settings["min_area"] == "100"
    assert detector.settings["zone.door.polygon"] == "30,44 70,44 70,70 30,70"


def test_a_walker_crosses_a_line_and_enters_a_zone_that_is_then_removed():
    gate = {"line.gate.points": [(0.3, 0), (0.3, 1)], "line.gate.frame_size": (1, 1)}
    detector = Detector(**gate, **{"zone.hall.polygon": [(0, 0), (96, 0), (96, 60), (0, 60)]})
    _, events = play(detector, range(50), bag_from=99)
    (crossed,) = (event for event in events if event.kind == "line_crossed")
    assert (crossed.line, crossed.direction, crossed.count) == ("gate", "left_to_right", 1)
    assert crossed.timestamp == pytest.approx(crossed.frame / 10)
    assert (detector.line_counts("gate"), detector.zone_counts("hall")) == ((1, 0), (1, 1, 0))
    onvif = stillwatch.OnvifWriter("door")
    assert 'Name="IsInside" Value="true"' in onvif.write(detector, 90.5)
    assert "1970-01-01T00:01:31.000Z" in onvif.write_signal(True, 91)
    detector.reset_counts()
    assert detector.zone_counts("hall") == (1, 0, 0)

    detector.remove_zone("hall")
    detector.remove_line("gate")
    _, events = play(detector, [50], bag_from=99)
    assert [event.kind for event in events if event.zone == "hall"] == ["motion_end", "exited"]
    with pytest.raises(Error, match="no line `gate`"):
        detector.line_counts("gate")


def test_a_zone_outside_the_first_frame_is_refused_by_name():
    detector = Detector(**{"zone.door.polygon": [(200, 0), (300, 0), (300, 80)]})
    with pytest.raises(Error, match="zone `door` covers nothing"):
        detector.apply(render(0))


def test_settings_are_listed_by_group():
    listed = {setting.key: setting for setting in stillwatch.settings(zones_and_lines=True)}
    assert listed["alarm_after"].group == "Everyday" and not listed["modes"].live
    assert (listed["line.NAME.anchor"].group, listed["line.NAME.anchor"].default) == (
        "Line",
        "feet",
    )
