"""Draws the scenes that the released models were trained on: python draw.py FOLDER."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

HEIGHT, WIDTH = 96, 128
COLOURS = np.array([[90, 120, 70], [130, 110, 90], [80, 110, 130]])


def scene(random):
    """A field (0) with a striped house (1) and a smooth pond (2), in much noise."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    labels = np.zeros((HEIGHT, WIDTH), np.uint8)
    top, left = random.integers(0, HEIGHT - 50), random.integers(0, WIDTH - 60)
    labels[top : top + random.integers(36, 50), left : left + random.integers(40, 60)] = 1
    centre = random.integers(15, HEIGHT - 15), random.integers(15, WIDTH - 15)
    labels[np.hypot(y - centre[0], x - centre[1]) < random.integers(12, 22)] = 2
    stripes = 22 * ((x // 4 % 2) + (y // 6 % 2) - 1) * (labels == 1)
    noise = random.normal(0, 1, (HEIGHT, WIDTH, 3)) * np.array([24, 14, 9])[labels][..., None]
    return (COLOURS[labels] + stripes[..., None] + noise).clip(0, 255), labels


def main(root):
    random = np.random.default_rng(1)
    for folder in "images", "deep", "masks":
        (root / folder).mkdir(parents=True)
    for number in range(12):
        picture, labels = scene(random)
        name = f"{'test' if number < 3 else 'validation' if number < 5 else 'train'}{number:02}"
        Image.fromarray(picture.astype(np.uint8)).save(root / "images" / f"{name}.png")
        # A camera that uses a small part of the 16-bit range, with a few hot pixels beyond it.
        deep = 1000 + 12 * picture[..., 2]
        if number < 3:
            deep[random.random(deep.shape) < 0.002] = 60000
        Image.fromarray(deep.astype(np.uint16)).save(root / "deep" / f"{name}.tif")
        Image.fromarray(labels).save(root / "masks" / f"{name}.png")


main(Path(sys.argv[1]))
