"""A stand-in for OpenCV's MOG2, with its constructor and its methods."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._native import Detector, LayoutError
from .records import PixelClass

_Image = NDArray[Any]
_Value = TypeVar("_Value", int, float, bool)

# MOG2's defaults, under the names that it saves them by.
_DEFAULTS: dict[str, float] = {
    "history": 500,
    "nmixtures": 5,
    "backgroundRatio": 0.9,
    "varThreshold": 16.0,
    "varThresholdGen": 9.0,
    "varInit": 15.0,
    "varMin": 4.0,
    "varMax": 75.0,
    "complexityReductionThreshold": 0.05,
    "detectShadows": 1,
    "shadowValue": 127,
    "shadowThreshold": 0.5,
}
_NOT_SETTINGS = ("varThresholdGen", "detectShadows", "shadowValue")


def _accessors(
    name: str, kind: type[_Value]
) -> tuple[
    Callable[["BackgroundSubtractorMOG2"], _Value],
    Callable[["BackgroundSubtractorMOG2", _Value], None],
]:
    def getter(self: "BackgroundSubtractorMOG2") -> _Value:
        return kind(self._parameters[name])

    def setter(self: "BackgroundSubtractorMOG2", value: _Value) -> None:
        self._set(name, float(value))

    return getter, setter


class BackgroundSubtractorMOG2:
    """Has the methods of `cv2.BackgroundSubtractorMOG2`. What stops fades with `history`."""

    def __init__(
        self, history: int = 500, varThreshold: float = 16, detectShadows: bool = True
    ) -> None:
        given = {"history": history, "varThreshold": varThreshold}
        self._parameters = _DEFAULTS | {name: it for name, it in given.items() if it > 0}
        self._parameters["detectShadows"] = detectShadows
        self.clear()

    getHistory, setHistory = _accessors("history", int)
    getNMixtures, setNMixtures = _accessors("nmixtures", int)
    getBackgroundRatio, setBackgroundRatio = _accessors("backgroundRatio", float)
    getVarThreshold, setVarThreshold = _accessors("varThreshold", float)
    getVarThresholdGen, setVarThresholdGen = _accessors("varThresholdGen", float)
    getVarInit, setVarInit = _accessors("varInit", float)
    getVarMin, setVarMin = _accessors("varMin", float)
    getVarMax, setVarMax = _accessors("varMax", float)
    getComplexityReductionThreshold, setComplexityReductionThreshold = _accessors(
        "complexityReductionThreshold", float
    )
    getDetectShadows, setDetectShadows = _accessors("detectShadows", bool)
    getShadowValue, setShadowValue = _accessors("shadowValue", int)
    getShadowThreshold, setShadowThreshold = _accessors("shadowThreshold", float)

    def _set(self, name: str, value: float) -> None:
        restarts = name == "nmixtures" and value != self._parameters[name]
        if name != "nmixtures" and name not in _NOT_SETTINGS:
            self.detector.configure(**{f"mog2.{name}": value})
        self._parameters[name] = value
        if restarts:
            self.clear()

    def clear(self) -> None:
        """Forgets the scene."""
        settings: dict[str, Any] = {
            f"mog2.{name}": it for name, it in self._parameters.items() if name not in _NOT_SETTINGS
        }
        self.detector = Detector(shadows=True, slow_learning="none", static_model="off", **settings)
        self._kind: tuple[tuple[int, ...], np.dtype[Any]] | None = None

    def empty(self) -> bool:
        return self._kind is None

    def apply(self, image: _Image, *args: Any, **kwargs: Any) -> NDArray[np.uint8]:
        """`apply(image[, fgmask[, learningRate]])`, or with `knownForegroundMask` second."""
        # As in OpenCV, the first form is taken wherever the arguments fit it.
        third_is_mask = len(args) == 2 and isinstance(args[1], np.ndarray)
        if len(args) > 2 or third_is_mask or (args and "fgmask" in kwargs):
            kwargs["knownForegroundMask"], args = args[0], args[1:]
        return self._apply(image, *args, **kwargs)

    def _apply(
        self,
        image: _Image,
        fgmask: _Image | None = None,
        learningRate: float | None = None,
        *,
        knownForegroundMask: _Image | None = None,
    ) -> NDArray[np.uint8]:
        known = None if knownForegroundMask is None else np.not_equal(knownForegroundMask, 0)
        if known is not None and known.shape != np.shape(image)[:2]:
            raise LayoutError("`knownForegroundMask` must have the image's rows and columns")
        frame = image = np.asarray(image)
        if image.dtype.kind == "f":
            frame = image.round().clip(0, 255).astype(np.uint8)
        if self._kind not in (None, (image.shape, image.dtype)):
            self.detector.restart()
        if known is not None and self._kind == (image.shape, image.dtype):
            self.detector.set_do_not_learn_mask(known)
        try:
            mask = self.detector.apply(frame, fgmask, -1 if learningRate is None else learningRate)
        finally:
            if known is not None:
                self.detector.set_do_not_learn_mask(None)
        self._kind = (image.shape, image.dtype)
        shadow = self.getShadowValue() & 255 if self.getDetectShadows() else 0
        if shadow != PixelClass.SHADOW:
            mask[mask == PixelClass.SHADOW] = shadow
        if known is not None:
            mask[known] = 255
        return mask

    def getBackgroundImage(self, backgroundImage: _Image | None = None) -> _Image:
        background = self.detector.getBackgroundImage(backgroundImage)
        if self._kind is not None and self._kind[1].kind == "f":
            return background.astype(self._kind[1])
        return background

    def getDefaultName(self) -> str:
        return "BackgroundSubtractor_MOG2"

    def write(self, fs: Any) -> None:
        """Writes the parameters to a `cv2.FileStorage`, as MOG2 does."""
        fs.write("name", "BackgroundSubtractor.MOG2")
        for name, value in self._parameters.items():
            fs.write(name, type(_DEFAULTS[name])(value))

    def read(self, fn: Any) -> None:
        """Takes the parameters that a `cv2.FileNode` holds."""
        for name in _DEFAULTS:
            if not (node := fn.getNode(name)).empty():
                self._set(name, node.real())

    def save(self, filename: str) -> None:
        """Writes the parameters to a file. This needs OpenCV."""
        import cv2

        storage = cv2.FileStorage(filename, cv2.FILE_STORAGE_WRITE)
        storage.startWriteStruct(self.getDefaultName(), cv2.FILE_NODE_MAP)
        self.write(storage)
        storage.release()


def createBackgroundSubtractorMOG2(
    history: int = 500, varThreshold: float = 16, detectShadows: bool = True
) -> BackgroundSubtractorMOG2:
    """Takes the place of `cv2.createBackgroundSubtractorMOG2`."""
    return BackgroundSubtractorMOG2(history, varThreshold, detectShadows)
