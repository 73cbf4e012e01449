"""Snapshots that need little memory, or little room."""

import io

import pytest
from scene import play
from stillwatch import Detector


class Trickle(io.BytesIO):
    """Takes only a part of what it is given, as an unbuffered file may."""

    def write(self, data):
        return super().write(data[:1000])


def test_a_snapshot_streams_to_a_file_whose_errors_are_raised():
    detector = Detector()
    play(detector, range(10))
    for file in (io.BytesIO(), Trickle()):
        detector.write_snapshot(file)
        assert file.getvalue() == detector.snapshot()
    with pytest.raises(TypeError, match="bytes"):
        detector.write_snapshot(io.StringIO())


def test_a_small_snapshot_keeps_the_clock_and_the_settings():
    detector = Detector(alarm_after=7)
    play(detector, range(10))
    small = detector.small_snapshot()
    assert len(small) < len(detector.snapshot()) / 2
    restored = Detector.restore(small)
    assert (restored.frames, restored.settings) == (10, detector.settings)
