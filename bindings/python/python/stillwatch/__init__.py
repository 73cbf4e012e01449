"""Background subtraction for fixed cameras: frames in, foreground masks and events out.

>>> import numpy as np, stillwatch
>>> detector = stillwatch.Detector(preset="default")
>>> detector.apply(np.zeros((48, 64, 3), np.uint8)).shape
(48, 64)
"""

from ._native import (
    CropStore,
    DataError,
    Detector,
    Error,
    Index,
    IndexWriter,
    LayoutError,
    OnvifWriter,
    Scheduler,
    __version__,
    memory_needed,
    presets,
    settings,
)
from .mog2 import BackgroundSubtractorMOG2, createBackgroundSubtractorMOG2
from .records import (
    Blob,
    Box,
    Crop,
    Detection,
    Event,
    Hit,
    LineCounts,
    Observation,
    PixelClass,
    Request,
    Schedule,
    Setting,
    Shot,
    Sighting,
    Source,
    StaticObject,
    Track,
    ZoneCounts,
)

__all__ = [
    "BackgroundSubtractorMOG2",
    "Blob",
    "Box",
    "Crop",
    "CropStore",
    "DataError",
    "Detection",
    "Detector",
    "Error",
    "Event",
    "Hit",
    "Index",
    "IndexWriter",
    "LayoutError",
    "LineCounts",
    "Observation",
    "OnvifWriter",
    "PixelClass",
    "Request",
    "Schedule",
    "Scheduler",
    "Setting",
    "Shot",
    "Sighting",
    "Source",
    "StaticObject",
    "Track",
    "ZoneCounts",
    "__version__",
    "createBackgroundSubtractorMOG2",
    "memory_needed",
    "presets",
    "settings",
]
