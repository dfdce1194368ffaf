"""From arrays in any layout and type to images as the host takes them: slices × height × width × bands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._memory import Json, Parcel, numbers

_PICTURE_BANDS = (1, 3, 4)  # grey, colour, and colour with opacity


def samples(name: str, image: Any) -> NDArray[Any]:
    """Returns an image's numbers. Those that a masked array hides become NaN, which means no data."""
    if hasattr(image, "getbands") and {"P", "C"} & set(image.getbands()):  # Pillow's palette or CMYK, as it looks
        image = image.convert("RGB")
    if isinstance(image, list | tuple) and any(np.ma.is_masked(part) for part in image):
        numbers(name, image)  # which refuses parts of different shapes
        image = np.ma.stack(image)
    array = numbers(name, image)
    if array.size == 0:
        raise InputError(f"{name} has the shape {array.shape}, and so no pixels")
    if isinstance(image, np.ma.MaskedArray) and image.mask.any():
        return np.where(image.mask, np.float32(np.nan), array.astype(np.float32))
    return array * np.uint8(255) if array.dtype.kind == "b" else array


def beside_mask(name: str, image: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Gives a training image its four axes. Its mask's shape tells which is that of the bands."""
    if image.shape == shape:
        image = image[..., None]
    elif image.shape[:-1] != shape and image.shape[1:] == shape:
        image = np.moveaxis(image, 0, -1)
    if image.shape[:-1] != shape:
        raise InputError(f"{name} has the shape {image.shape}, but its mask has {shape}; only bands may be added")
    return image if len(shape) == 3 else image[None]


def for_model(name: str, image: NDArray[Any], bands: int, volumes: bool) -> NDArray[Any]:
    """Gives an image a last axis of bands, after two or three others. The model's bands tell which axis that is."""
    is_picture = bands in (1, 3)  # grey and colour can stand in for each other
    if image.ndim in (3, 4) and image.shape[-1] == bands:
        return image
    if image.ndim == 3 + volumes and image.shape[0] == bands > 1:
        return np.moveaxis(image, 0, -1)
    if image.ndim == 4 and not volumes and image.shape[1] == bands:  # a batch of PyTorch's
        return np.moveaxis(image, 1, -1)
    if is_picture and image.ndim in (3 + volumes, 4) and image.shape[-1] in _PICTURE_BANDS:
        return image[..., :3]
    if (is_picture and image.ndim in (2, 2 + volumes)) or (bands == 1 and image.ndim == 3):
        return image[..., None]
    axes = "depth × " * volumes + "height × width" + f" × {bands}" * (bands > 1)
    raise InputError(f"{name} has the shape {image.shape}, but the model takes {axes}")


def holds_bytes(image: NDArray[Any]) -> bool:
    """Reports whether an image has only whole numbers from 0 to 255, as one of 8 bits has after a change of type."""
    if image.dtype == np.uint8:
        return True
    if not 0 <= image.min() <= image.max() <= 255:
        return False
    return image.dtype.kind != "f" or bool(image.max() > 1 and (image == image.astype(np.uint8)).all())


def like_bytes(image: NDArray[Any]) -> NDArray[Any]:
    """Returns an image for a model of 8-bit images. Numbers up to 255 mean what they do there, whatever their type."""
    if holds_bytes(image):
        return image.astype(np.uint8, copy=False)
    overshoot = 2  # by resampling or noise
    if image.dtype.kind == "f" and overshoot < image.max(where=np.isfinite(image), initial=0) <= 255 * overshoot:
        return np.asarray(image / np.float32(255))
    return image


def send(parcel: Parcel, image: NDArray[Any], spacing: Sequence[float] | None) -> Json:
    stored = image.dtype if image.dtype.kind == "u" and image.itemsize <= 2 else np.float32
    if spacing is None:
        return {"Samples": parcel.send(image, stored)}
    steps = [float(step) for step in spacing]
    if len(steps) not in (3 if len(image) > 1 else 2, 3) or not all(0 < step < np.inf for step in steps):
        raise InputError(f"spacing is {steps}; give positive numbers, as (z, y, x) or for a flat image as (y, x)")
    return {"Samples": parcel.send(image, stored), "Spacing": dict(zip("XYZ", reversed(steps), strict=False))}
