"""Arrays in and out."""

import sys
import threading
import tracemalloc

import numpy as np
import pytest
from scene import FLOOR, HEIGHT, ON_BAG, WIDTH, play, render
from stillwatch import Detector, Error, PixelClass

CLIP = range(36)


def padded(image):
    wide = np.random.default_rng(0).integers(0, 255, (len(image), WIDTH + 14, *image.shape[2:]))
    wide = wide.astype(image.dtype)
    wide[:, 4 : 4 + WIDTH] = image
    return wide[:, 4 : 4 + WIDTH]


def read_only(image):
    return np.frombuffer(image.tobytes(), image.dtype).reshape(image.shape)


def misaligned(image):
    return np.frombuffer(b"\0" + image.tobytes(), image.dtype, offset=1).reshape(image.shape)


VIEWS = [
    padded,
    read_only,
    misaligned,
    np.asfortranarray,
    lambda image: image[::-1].copy()[::-1],
    lambda image: image[..., ::-1].copy()[..., ::-1],
    lambda image: image.repeat(2, axis=1)[:, ::2],
]


def planar(image):
    return np.vstack([image[..., 1], np.full((HEIGHT // 2, WIDTH), 120, np.uint8)])


ENCODINGS = [
    (None, lambda image: image),
    (None, lambda image: image[..., 1].copy()),
    (None, lambda image: image[..., 1].astype(np.uint16) * 257),
    (None, lambda image: np.dstack([image, image[..., 0]])),
    ("rgb", lambda image: image[..., ::-1].copy()),
    ("nv12", planar),
    ("i420", planar),
    ("yv12", planar),
    ("p010", lambda image: planar(image).astype(np.uint16) * 257),
    ("nv16", lambda image: np.vstack([image[..., 1], np.full((HEIGHT, WIDTH), 120, np.uint8)])),
    ("yuyv", lambda image: np.dstack([image[..., 1], np.full((HEIGHT, WIDTH), 120, np.uint8)])),
]


@pytest.mark.parametrize(("format", "encode"), ENCODINGS)
def test_any_strides_give_the_masks_of_packed_rows(format, encode):
    expected, _ = play(Detector(format=format), CLIP, encode)
    assert expected.shape[1:] == (HEIGHT, WIDTH) and expected[-1][ON_BAG] == 255
    assert set(np.unique(expected)) == {0, 255}
    for view in VIEWS:
        masks, _ = play(Detector(format=format), CLIP, lambda image, view=view: view(encode(image)))
        assert np.array_equal(masks, expected)


@pytest.mark.parametrize(("format", "encode"), ENCODINGS)
def test_the_background_comes_back_in_the_frames_format(format, encode):
    detector = Detector(format=format)
    play(detector, CLIP, encode)
    expected = encode((FLOOR + 2).astype(np.uint8))
    expected = expected // 257 if expected.dtype == np.uint16 else expected
    error = detector.getBackgroundImage().astype(int) - expected
    assert np.abs(error[..., :3] if error.ndim == 3 else error).mean() < 2


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_data_of_fewer_bits_needs_no_setting(bits):
    expected, _ = play(Detector(), CLIP, lambda image: image[..., 1])
    masks, _ = play(Detector(), CLIP, lambda image: image[..., 1].astype(np.uint16) << bits - 8)
    assert expected[-1][ON_BAG] == 255 and (masks != expected).mean() < 0.001


def test_bit_depth_and_range_are_honoured():
    detector = Detector(bit_depth=10)
    detector.apply(np.full((8, 8), 400, np.uint16))
    assert detector.getBackgroundImage()[0, 0] == 100
    limited = Detector(full_range=False)
    limited.apply(np.full((8, 8), 235, np.uint8))
    assert Detector.restore(limited.snapshot()).getBackgroundImage()[0, 0] == 255


@pytest.mark.parametrize(
    "view", [lambda image: image[:, :500], lambda image: image[::-1, ::2, ::-1]]
)
def test_a_strided_frame_is_not_copied(view):
    image, detector = view(np.zeros((400, 1000, 3), np.uint8)), Detector()
    mask = detector.apply(image)
    tracemalloc.start()
    assert detector.apply(image, mask) is mask
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000


def test_an_output_that_cannot_be_reused_is_replaced_as_in_opencv():
    grey = np.full((8, 8), 9, np.uint8)
    for unusable in [grey, np.ones((3, 3), np.uint8), np.ones((8, 8)), read_only(grey)]:
        assert not Detector().apply(grey, unusable).any()
        assert unusable.all()


def test_shadows_are_127_only_when_asked_for():
    for shadows, value in [(False, 0), (True, 127)]:
        detector = Detector("sgmm", shadows=shadows)
        play(detector, range(24))
        image = render(24)
        image[44:] = image[44:] * 0.88
        assert detector.apply(image)[ON_BAG] == value
        assert detector.classes()[ON_BAG] == PixelClass.SHADOW


@pytest.mark.parametrize(
    ("format", "image", "exception", "cause"),
    [
        (None, None, TypeError, "not NoneType"),
        (None, np.zeros((4, 4), np.float32), TypeError, "float32"),
        (None, np.zeros((4, 4), ">u2"), TypeError, ">u2"),
        (None, np.zeros((4, 4, 2), np.uint8), Error, r"\(4, 4, 2\) is not a grey"),
        (None, np.zeros(4, np.uint8), Error, r"\(4,\)"),
        (None, np.zeros((0, 4), np.uint8), Error, "empty"),
        (None, np.broadcast_to(np.uint8(0), (10**5, 10**5)), Error, "limit"),
        ("rgb", np.zeros((4, 4), np.uint8), Error, "RGB"),
        ("nv12", np.zeros((4, 4), np.uint8), Error, "NV12"),
        ("nv12", np.zeros((6, 5), np.uint8), Error, "NV12"),
        ("gray16", np.zeros((4, 4), np.uint8), TypeError, "uint16"),
    ],
)
def test_an_array_that_is_no_frame_is_refused_with_the_cause(format, image, exception, cause):
    with pytest.raises(exception, match=cause):
        Detector(format=format).apply(image)


def test_other_threads_run_during_a_frame():
    image, detector = np.zeros((720, 1280, 3), np.uint8), Detector()
    detector.apply(image)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    # With this, a thread gets the GIL only when another lets go of it.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        while not ran and detector.frames < 1000:
            detector.apply(image)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()
