"""Answers a detector's requests with an object-detection model, on a budget of crops a second."""

import importlib
import math
import os
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Detector, Error
from .records import Detection

DEFAULT_MODEL = "PekingU/rtdetr_v2_r18vd"
# Crops that only alarms may spend, so that busy tracks never keep one waiting.
_RESERVE = 2

Model = Callable[[NDArray[np.uint8]], Iterable[Detection]]
"""Takes an RGB picture, and gives boxes in its pixels."""


class HuggingFaceModel:
    """An object-detection model of `transformers`, by its name on the Hub or from a folder.

    It needs the extra `stillwatch[huggingface]`. Crops are scaled to `size` pixels square, or else
    as the model's own settings say. Boxes that score below `threshold` are dropped.
    """

    def __init__(
        self,
        name: str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        size: int | None = None,
        threshold: float = 0.5,
        device: str = "cpu",
    ) -> None:
        try:
            self._torch: Any = importlib.import_module("torch")
            transformers: Any = importlib.import_module("transformers")
        except ImportError as error:
            raise ImportError(f"{error}; install the extra stillwatch[huggingface]") from error
        name = os.fspath(name)
        self._processor = transformers.AutoImageProcessor.from_pretrained(name)
        self._model = transformers.AutoModelForObjectDetection.from_pretrained(name).to(device)
        self._options = {} if size is None else {"size": {"height": size, "width": size}}
        self._threshold = threshold

    def __call__(self, picture: NDArray[np.uint8]) -> list[Detection]:
        inputs = self._processor(
            images=picture, input_data_format="channels_last", return_tensors="pt", **self._options
        )
        with self._torch.inference_mode():
            outputs = self._model(**inputs.to(self._model.device))
        [found] = self._processor.post_process_object_detection(
            outputs, threshold=self._threshold, target_sizes=[picture.shape[:2]]
        )
        names = self._model.config.id2label
        rows = zip(*(found[key].tolist() for key in ("boxes", "labels", "scores")), strict=True)
        return [
            Detection((left, top, right - left, bottom - top), _label(names[label]), score)
            for (left, top, right, bottom), label, score in rows
        ]


def _label(name: str) -> str:
    """A model's name for a class, within a label's 31 bytes and with people as `person`."""
    if name.lower() in ("person", "pedestrian"):
        return "person"
    return name.encode()[:31].decode(errors="ignore")


class SecondOpinion:
    """Runs `model` on the crops that `detector` asks for, which needs `detections=True`.

    `model` is a Hugging Face name or folder, or any `Model`. It gets at most `crops_per_second`
    of the stream's time on average, and only the requests with one of these `reasons`.
    """

    def __init__(
        self,
        detector: Detector,
        model: Model | str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        crops_per_second: float = 1.0,
        reasons: Collection[str] = ("alarm", "new", "merged"),
    ) -> None:
        if detector.settings["detections"] != "true":
            raise Error("a second opinion needs a detector that was made with detections=True")
        if not 0 < crops_per_second < math.inf:
            raise Error(f"crops_per_second must be above 0, not {crops_per_second}")
        if not set(reasons) <= {"alarm", "new", "merged"}:
            raise Error(f"reasons must be a list of alarm, new and merged, not {reasons!r}")
        self.crops = 0
        """The number of crops that the model has examined."""
        self._detector, self._rate, self._reasons = detector, crops_per_second, reasons
        self._model = model if callable(model) else HuggingFaceModel(model)
        self._credit, self._time = 0.0, detector.time

    def answer(self, frame: NDArray[Any], *, rgb: bool = False) -> None:
        """Call it after `apply`, with that frame as 8-bit grey, BGR or, with `rgb`, RGB."""
        if frame.dtype != np.uint8 or frame.shape[2:] not in ((), (3,), (4,)):
            raise Error(f"the model needs 8-bit grey or colour, not {frame.dtype} {frame.shape}")
        earned = self._rate * (self._detector.time - self._time)
        self._time = self._detector.time
        self._credit = min(self._credit + earned, _RESERVE + max(earned, 1) + 1)
        for request in self._detector.requests:
            needed = 1 if request.reason == "alarm" else 1 + _RESERVE
            if request.reason not in self._reasons or self._credit < needed:
                continue
            x, y, width, height = request.area
            crop = np.atleast_3d(frame[y : y + height, x : x + width])
            if crop.shape[:2] != (height, width):
                raise Error(f"this frame of shape {frame.shape} is not the one that was analysed")
            channels = [0, 0, 0] if frame.ndim == 2 else [0, 1, 2] if rgb else [2, 1, 0]
            self._credit -= 1
            self.crops += 1
            # Networks sometimes give specks, and boxes that miss the picture.
            found = [
                Detection((x + left, y + top, wide, high), label, score)
                for (left, top, wide, high), label, score in self._model(crop.take(channels, 2))
                if min(wide, high) > 1 and -wide < left < width and -high < top < height
            ]
            self._detector.add_detections(found, frame=request.frame, area=request.area)
