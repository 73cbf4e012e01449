"""speed.rs, through the Python package."""

import sys
from itertools import cycle, islice
from time import perf_counter_ns

import numpy as np
import stillwatch

TIMED_FRAMES = 400

width, height, clip = sys.argv[1:]
frames = np.fromfile(clip, np.uint8).reshape(-1, int(height), int(width), 3)
detector, times = stillwatch.Detector(), []
for frame in islice(cycle(frames), TIMED_FRAMES):
    start = perf_counter_ns()
    detector.apply(frame)
    times.append((perf_counter_ns() - start) // 1000)
print(*times, sep="\n")
