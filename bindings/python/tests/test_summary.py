"""Indexes and summaries."""

import numpy as np
import pytest
from scene import play
from stillwatch import (
    Box,
    DataError,
    Detector,
    Error,
    Event,
    Index,
    IndexWriter,
    Observation,
    Scheduler,
    Sighting,
)

OPENED = Event("opened", id=0, frame=1500, time=60.0, since=60.0, zone="door")


def quiet_index():
    """100 s in which a door opens once."""
    writer = IndexWriter()
    seen = (Observation(frame / 25, 0, [OPENED] * (frame == 1500)) for frame in range(2500))
    return Index(b"".join(map(writer.push, seen)) + writer.finish())


def test_an_index_gives_back_what_the_detector_saw():
    detector, seen = Detector(alarm_after=3), []
    writer = IndexWriter(detector.settings)
    data = writer.begin_source("hall.mkv", 96, 72, 10, fingerprint="abc")
    for number in range(90):
        masks, _ = play(detector, [number])
        seen.append(detector.observation())
        data += writer.push(seen[-1])
    data += writer.flush()
    assert not Index(data).complete and len(Index(data)) == 90

    index = Index(data + writer.finish())
    assert index.complete and list(index) == seen and index[-1] == seen[-1]
    assert "abandoned" in [event.kind for event in index.events]
    assert index.foreground[-1] == pytest.approx(masks.mean() / 255)
    assert np.allclose(index.times, np.arange(90) / 10)
    assert index.settings == detector.settings
    assert [(source.name, source.fingerprint) for source in index.sources] == [("hall.mkv", "abc")]
    with pytest.raises(Error, match="finished"):
        writer.flush()
    with pytest.raises(DataError, match="not a Stillwatch index"):
        Index(b"a video")


def test_a_search_finds_a_walker_by_box_line_and_label():
    writer = IndexWriter()
    data = writer.begin_source("hall.mkv", 640, 480, 1, started=1e9)
    for second in range(60):
        box = Box(10 * second, 200, 20, 60)
        data += writer.push(
            Observation(second, 0, [], (640, 480), [box], [Sighting(4, box, "person")])
        )
    index = Index(data + writer.finish())

    [hit] = index.search(box=(300, 220, 40, 40), margin=0)
    assert (hit.kind, hit.start, hit.end, hit.utc) == ("activity", 29, 33, 1e9 + 29)
    [hit] = index.search(line=np.array([[305, 0], [305, 479]]), label="person", from_="0:10")
    assert (hit.kind, hit.id, hit.direction) == ("crossing", 4, "left_to_right")
    assert index.search(label="vehicle") == index.search(box=None, change=True) == []
    with pytest.raises(Error, match="outside the picture"):
        index.search(box=(700, 0, 5, 5))
    with pytest.raises(DataError, match="no places"):
        quiet_index().search()


def test_a_schedule_fits_its_length_and_slows_for_the_callers_own_event():
    index = quiet_index()
    schedule = index.schedule(20)
    assert index.events == [OPENED] and schedule.length == pytest.approx(20, rel=0.05)
    assert schedule.speeds[schedule.frames == 1500] == [1]
    assert index.schedule(kinds=["abandoned", "removed"]).speeds.min() > 1
    assert index.schedule(from_="1:00").frames[0] == 1500
    with pytest.raises(Error, match="max_speed"):
        index.schedule(speed=3)


def test_the_slowest_cue_sets_a_schedulers_speed():
    scheduler = Scheduler(max_speed=10, kinds=[])
    shots = [scheduler.push(seen, 2 if seen.time >= 50 else None) for seen in quiet_index()]
    assert {(shot.frame >= 1250, shot.speed) for shot in shots if shot} == {(False, 10), (True, 2)}
    assert scheduler.length == pytest.approx(30, abs=0.1)
