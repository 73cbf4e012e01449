"""speed.rs, through the Python package."""

import sys
from itertools import cycle
from time import perf_counter_ns

import numpy as np
import stillwatch

width, height, clip = sys.argv[1:]
frames = np.fromfile(clip, np.uint8).reshape(-1, int(height), int(width), 3)
detector = stillwatch.Detector()
for frame, line in zip(cycle(frames), sys.stdin, strict=False):
    start = perf_counter_ns()
    detector.apply(frame)
    print(line.strip(), (perf_counter_ns() - start) // 1000, flush=True)
