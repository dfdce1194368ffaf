"""Training, and trained models."""

import base64
import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _images, _masks, _session
from ._errors import InputError, warn
from ._host import Host
from ._memory import Json, Parcel, numbers
from ._pipeline import Pipeline, choose
from ._session import Path

Arrays = ArrayLike | Iterable[ArrayLike]


class Model:
    """A trained pipeline, from `train` or `load`. It can be used from several threads, pickled, and used after a fork.

    Attributes:
        classes: Their names, in the order of the probabilities' last axis.
        values: The number that `predict` gives each class. It is that of the training masks.
            If those had colours or polygons, it is the class's place: 0, 1 and so on.
        no_data: The number that `predict` gives a pixel without data.
        bands: How many the training images had.
    """

    def __init__(self, host: Host, answer: Json) -> None:
        self.classes: tuple[str, ...] = tuple(answer["classes"])
        self.values: tuple[int, ...] = tuple(answer["values"])
        self.bands: int = answer["bands"]
        self._value_of_label = _masks.to_values(self.values)
        self.no_data = int(self._value_of_label[_masks.UNLABELLED])
        self._volumes: bool = answer["volumes"]
        self._eight_bit: bool = answer["eight_bit"]
        self._plugins: list[str] = answer.get("plugins", [])
        self._content = base64.b64decode(answer["content"])  # of its file, so that it can outlive the host
        self._loaded: tuple[Host, int] | None = None
        self._adopt(host, answer["handle"])

    def predict(
        self, image: ArrayLike, *, probabilities: bool = False, spacing: Sequence[float] | None = None
    ) -> NDArray[Any]:
        """Labels an image, a volume, or a stack of images.

        Args:
            image: height × width, with any bands last, and perhaps with slices or images first. NaN marks no data.
            probabilities: Whether to return each class's calibrated probability, along a last axis, in place of labels.
            spacing: As for `train`; by default that which `train` was given.

        Returns:
            One of `values` for each pixel, or else the probabilities as float32.

        Warns:
            DataWarning: The image is unlike the training images.
        """
        arranged = _images.for_model("the image", _images.samples("the image", image), self.bands, self._volumes)
        if self._eight_bit:
            arranged = _images.like_bytes(arranged)
        stack = arranged.reshape(-1, *arranged.shape[-3:])
        key, axes = ("Probabilities", (len(self.classes),)) if probabilities else ("Labels", ())
        parcel, images, rooms = Parcel(), [], []
        for part in [stack] if self._volumes else stack[:, None]:
            rooms.append(parcel.room(part.shape[:-1] + axes, np.float32 if probabilities else np.uint8))
            images.append({"Image": _images.send(parcel, part, spacing), key: rooms[-1].place})

        host, handle = self._in_host()
        for i, phrases in enumerate(_session.call(host, "Predict", {"Model": handle, "Images": images}, parcel)):
            name = f"image {i}" if len(images) > 1 else "the image"
            warn(f"{name} is unlike the training images: {phrase}" for phrase in phrases or ())
        whole = rooms[0].array if len(rooms) == 1 else np.concatenate([room.array for room in rooms])
        whole = whole.reshape(arranged.shape[:-1] + axes)
        return whole if probabilities else self._value_of_label[whole]

    def save(self, path: Path) -> None:
        """Writes the model's file, whole or not at all. `load` and the potts command read it."""
        host, handle = self._in_host()
        _session.call(host, "Save", {"Model": handle, "Path": os.fspath(path)})

    def __repr__(self) -> str:
        return f"<potts.Model of the classes {', '.join(self.classes)}>"

    def __getstate__(self) -> Json:
        return {**self.__dict__, "_loaded": None}

    def _in_host(self) -> tuple[Host, int]:
        host, loaded = _session.host(), self._loaded
        if loaded is not None and loaded[0] is host:
            return loaded
        parcel = Parcel()
        content = parcel.send(np.frombuffer(self._content, np.uint8), np.uint8)
        answer = _session.call(host, "Load", {"Content": content, "Plugins": self._plugins}, parcel)
        return self._adopt(host, answer["handle"])

    def _adopt(self, host: Host, handle: int) -> tuple[Host, int]:
        weakref.finalize(self, host.dropped_models.append, handle)
        self._loaded = host, handle
        return host, handle


def train(
    images: Arrays | Path,
    masks: Arrays | None = None,
    pipeline: Pipeline = "default",
    *,
    classes: Sequence[str] | Mapping[str, int] | None = None,
    unlabelled: int | None = None,
    validation: tuple[Arrays, Arrays] | None = None,
    spacing: Sequence[float] | None = None,
    set: Mapping[str, Any] | None = None,
) -> Model:
    """Fits a pipeline to labelled images.

    Args:
        images: A list of images or volumes, one image, or one array with the images along its first axis.
            Each has the shape of its mask, and perhaps an axis of bands. NaN marks no data.
            Or the path of a folder or a dataset file, which has the masks and the classes too.
        masks: For each image, a whole number for each pixel: its class. A few strokes will do. A pixel is unlabelled
            if it is negative, NaN or masked, or if it is 255 beside classes with small numbers.
        pipeline: A shipped pipeline's name, a YAML file, or a dictionary of the same form.
        classes: Their names, in the order of their numbers, or a dictionary from name to number.
        unlabelled: The number of unlabelled pixels, in place of 255. Give 0 for strokes on a background of 0.
        validation: Further images and masks, on which to weigh and calibrate the classifiers. It makes training quicker.
        spacing: The distance between pixels along each axis, as (z, y, x). With three, a mask of three axes is a volume's.
        set: Changes to the pipeline, as by the flag --set: `{"effort": "quick", "seed": 2}`.

    Warns:
        DataWarning: For instance, that some class has no pixel.
    """
    parcel = Parcel()
    arguments: Json = {"Pipeline": choose(pipeline, set)}
    if isinstance(images, str | os.PathLike):
        if any(given is not None for given in (masks, classes, unlabelled, validation, spacing)):
            raise InputError("a folder or a dataset file has its own masks and classes; give only pipeline= and set=")
        arguments["Files"] = os.fspath(images)
    elif masks is None:
        raise InputError("give a mask for each image")
    else:
        splits = {
            "Train": _pair("", images, masks, spacing),
            "Validation": _pair("validation ", *validation or ([], []), spacing),
        }
        arguments.update(_send_examples(parcel, splits, classes, unlabelled, spacing))
    host = _session.host()
    answer = _session.call(host, "Train", arguments, parcel)
    model = Model(host, answer)
    warn(answer.get("notes", ()))
    return model


def load(path: Path, *, set: Mapping[str, Path] | None = None) -> Model:
    """Reads a model's file, from `Model.save` or from a run's folder.

    Args:
        path: The file.
        set: A new folder for each option that names one, as by the flag --set of `potts predict`.
    """
    sets = [f"{option}={os.fspath(folder)}" for option, folder in (set or {}).items()]
    host = _session.host()
    return Model(host, _session.call(host, "Load", {"Path": os.fspath(path), "Sets": sets}))


_Example = tuple[NDArray[Any], NDArray[Any]]


def _is_one_mask(masks: Any) -> bool:
    if isinstance(masks, list | tuple):
        return len(masks) > 0 and numbers("mask 0", masks[0]).ndim == 1  # a row
    if not hasattr(masks, "__array__") and not hasattr(masks, "__array_interface__"):
        return False
    array = np.asarray(masks)
    return array.dtype != object and array.ndim - _masks.has_channels(array) <= 2


def _pair(split: str, images: Any, masks: Any, spacing: Sequence[float] | None) -> list[_Example]:
    is_one_volume = spacing is not None and len(spacing) == 3 and getattr(masks, "ndim", 0) == 3
    if is_one_volume or _is_one_mask(masks):
        is_listed = isinstance(images, list | tuple) and not isinstance(masks, list | tuple)
        images, masks = (images if is_listed else [images]), [masks]
    images, masks = list(images), list(masks)
    if len(images) != len(masks):
        raise InputError(f"there are {len(images)} {split}images but {len(masks)} masks")
    examples = []
    for i, (image, mask) in enumerate(zip(images, masks, strict=True)):
        name, values = f"{split}image {i}", _masks.read(f"{split}mask {i}", mask)
        samples = _images.samples(name, image)
        if values.shape[:-2] == (1,) and samples.ndim <= 3:  # a first axis of one channel, as PyTorch has
            values = values[0]
        examples.append((_images.beside_mask(name, samples, values.shape), values))
    return examples


def _send_examples(
    parcel: Parcel,
    splits: Mapping[str, list[_Example]],
    classes: _masks.Classes,
    unlabelled: int | None,
    spacing: Sequence[float] | None,
) -> Json:
    examples = [example for split in splits.values() for example in split]
    if not splits["Train"]:
        raise InputError("there are no images to train on")
    named = _masks.find_classes([mask for _, mask in examples], classes, unlabelled)
    values = list(named.values())
    # A camera of 16 bits may yet give brighter images.
    as_bytes = all(image.dtype != np.uint16 and _images.holds_bytes(image) for image, _ in examples)
    request: Json = {"Classes": list(named), "Values": values}
    for key, split in splits.items():
        request[key] = [
            {
                "Image": _images.send(parcel, image.astype(np.uint8, copy=False) if as_bytes else image, spacing),
                "Labels": parcel.send(_masks.to_labels(mask, values, unlabelled), np.uint8),
            }
            for image, mask in split
        ]
    return request
