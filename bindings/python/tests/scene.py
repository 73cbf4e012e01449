"""A generated scene: a tiled floor with sensor noise, a walker and a bag."""

import numpy as np

HEIGHT, WIDTH, RATE = 72, 96, 10
BAG = (40, 50, 14, 14)
ON_BAG = (57, 47)

ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
FLOOR = (COLUMNS // 8 % 2 * 9 + ROWS // 8 % 2 * 7)[..., None] + np.array([130, 150, 170])


def render(number, bag_from=30, camera=0):
    """BGR frame `number`. The walker enters at frame 25, and again every 8 s."""
    image = FLOOR.copy()
    left = (number - 25) % 80 * 3 - 10
    if number >= 25:
        image[6:40, max(left, 0) : max(left + 11, 0)] = (40, 40, 220)
    if number >= bag_from:
        x, y, width, height = BAG
        image[y : y + height, x : x + width] = (90, 20, 10)
    noise = np.random.default_rng([camera, number]).integers(0, 4, image.shape)
    return (image + noise).astype(np.uint8)


def play(detector, numbers, view=lambda image: image, **scene):
    """The masks and the events of these frames."""
    masks, events = [], []
    for number in numbers:
        masks.append(detector.apply(view(render(number, **scene)), timestamp=number / RATE))
        events += detector.events
    return np.stack(masks), events
