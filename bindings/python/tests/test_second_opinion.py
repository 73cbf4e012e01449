"""Detections and requests, with a stand-in for a neural network."""

import itertools
import pickle

import numpy as np
import pytest
import stillwatch
from scene import BAG, RATE, play, render
from stillwatch.second_opinion import SecondOpinion


def find_red(picture):
    """Boxes the scene's walker, who is red only if the picture is RGB."""
    rows, columns = np.nonzero((picture[..., 0] > 200) & (picture[..., 2] < 60))
    yield stillwatch.Detection((-50, 0, 10, 10), "stray", 0.9)
    if len(rows):
        box = (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)
        yield stillwatch.Detection(box, "postman", 0.95)


def watch(numbers, **options):
    detector = stillwatch.Detector(detections=True)
    opinion = SecondOpinion(detector, find_red, **options)
    for number in numbers:
        frame = render(number, bag_from=999)
        detector.apply(frame, timestamp=number / RATE)
        opinion.answer(frame)
    return detector, opinion


def test_one_crop_names_a_track_and_a_pickle_keeps_the_name():
    detector, opinion = watch(range(48))
    assert opinion.crops == 1
    for kept in (detector, pickle.loads(pickle.dumps(detector))):
        assert [track.label for track in kept.tracks] == ["postman"]


@pytest.mark.parametrize("options", [{"crops_per_second": 0.1}, {"reasons": ["alarm"]}])
def test_the_model_gets_no_more_than_it_is_allowed(options):
    detector, opinion = watch(range(48), **options)
    assert opinion.crops == 0
    assert [request.reason for request in detector.requests] == ["new"]


def test_an_object_is_asked_about_before_its_alarm():
    detector = stillwatch.Detector(detections=True, alarm_after=10)
    assert "abandoned" not in [event.kind for event in play(detector, range(120))[1]]
    request = detector.requests[0]
    assert (request.reason, request.frame) == ("alarm", 119)
    assert np.allclose(request.subject, BAG, atol=2)
    detector.add_detections([], area=request.area)
    assert "alarm" not in [request.reason for request in detector.requests]


def test_bad_detections_are_refused():
    detector = stillwatch.Detector(detections=True)
    play(detector, range(2))
    for found, words in [
        ([((0, 0, float("nan"), 9), "person", 1)], "finite"),
        ([((0.1, 0.1, 0.2, 0.5), "person", 1)], "give pixels"),
        ([((0, 0, 9, 9), "", 1)], "label"),
        (itertools.repeat(((0, 0, 9, 9), "person", 1)), "at most 1024"),
    ]:
        with pytest.raises(stillwatch.Error, match=words):
            detector.add_detections(found)
    with pytest.raises(stillwatch.Error, match="detections=True"):
        SecondOpinion(stillwatch.Detector(), find_red)
