"""Pictures of an alarm."""

import pytest
import stillwatch
from scene import ON_BAG, RATE, render


def test_an_alarm_has_pictures_from_before_and_after_the_bag_came() -> None:
    detector, store = stillwatch.Detector(alarm_after=5), stillwatch.CropStore()
    crops = []
    for number in range(150):
        image = render(number, bag_from=40)
        detector.apply(image, timestamp=number / RATE)
        store.observe(image, detector)
        crops += [crop for event in detector.events for crop in store.crops(event.id)]
    assert [crop.kind for crop in crops] == ["before", "person", "alarm"]
    for crop in crops:
        at = (ON_BAG[0] - crop.box.y, ON_BAG[1] - crop.box.x)
        expected = render(round(crop.time * RATE), bag_from=40)[ON_BAG]
        assert abs(crop.image[at].astype(int) - expected).max() < 8
    assert crops[0].time < 4 < crops[2].time
    with pytest.raises(stillwatch.LayoutError):
        store.observe(image[:10], detector)


def test_skipped_frames_are_counted() -> None:
    detector = stillwatch.Detector()
    detector.apply(render(0), timestamp=0)
    detector.skip(timestamp=0.5)
    assert (detector.frames, detector.time) == (2, 0.5)
