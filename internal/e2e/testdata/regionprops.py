"""Compares the objects that potts writes with scikit-image's on the same labels.

It is given the potts program, and runs in a folder that has brightness.yaml.
"""

import csv
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import tifffile
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage.measure import label, regionprops

random = np.random.default_rng(1)


def potts(*arguments):
    subprocess.run([sys.argv[1], *arguments], check=True)


def blobs(*shape):
    noise = gaussian_filter(random.standard_normal(shape, dtype=np.float32), 2)
    return (128 + 30 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def train(name, shape, more=""):
    for folder in "images", "masks":
        Path(name, folder).mkdir(parents=True)
    image = blobs(*shape)
    tifffile.imwrite(f"{name}/images/a.tif", image, photometric="minisblack")
    tifffile.imwrite(f"{name}/masks/a.tif", np.digitize(image, [165, 185]).astype(np.uint8), photometric="minisblack")
    Path(name, "dataset.yaml").write_text("images: images/*.tif\nmasks: masks/*.tif\nclasses: {background: 0, rim: 1, core: 2}\n" + more)
    potts("run", "brightness.yaml", "--data", f"{name}/dataset.yaml", "--split", "train", "--out", f"{name}/run")


def rows_of(name):
    with open("out/objects.csv", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["image"] == name]


def compare(name, image, labels, numbers, spacing, unit, probabilities=None, pixel_size=None):
    """Takes arrays whose axes are as in the table: z, y and x."""
    expected, rows, axes = label(labels), rows_of(name), "zyx"[-image.ndim :]
    np.testing.assert_array_equal(numbers, expected)
    regions = regionprops(expected, image)
    assert len(rows) == len(regions) > 20, (len(rows), len(regions))
    in_units = regionprops(expected, spacing=spacing)
    for i in range(0, len(rows), 1 + len(rows) // 60):
        row, region = rows[i], regions[i]
        own = int(labels[tuple(region.coords[0])])
        assert (row["class"], int(row["object"]), int(row["pixels"]), row["unit"]) == (["", "rim", "core"][own], region.label, region.area, unit), row
        corner = [int(row["box_" + axis]) for axis in axes]
        sides = [int(row["box_" + side]) for side in ["depth", "height", "width"][-image.ndim :]]
        assert (*corner, *np.add(corner, sides)) == region.bbox, row
        np.testing.assert_allclose([float(row["centre_" + axis]) for axis in axes], region.centroid, atol=1e-3)
        np.testing.assert_allclose(float(row["size"]), region.area * pixel_size if pixel_size else in_units[i].area, rtol=1e-5)
        np.testing.assert_allclose(float(row["intensity"]), region.intensity_mean, rtol=1e-6)
        if image.ndim == 2:  # scikit-image rounds the convex hull to pixels first
            np.testing.assert_allclose(float(row["length"]), in_units[i].feret_diameter_max, atol=0.5 * max(spacing))
        if probabilities is not None:
            np.testing.assert_allclose(float(row["confidence"]), probabilities[(*region.coords.T, own)].mean(), atol=0.0025)
    return rows


train("flat", (96, 96), "spacing: [0.5, 0.25]\nunit: mm\n")
photo, scene, dots = blobs(150, 200), blobs(600, 700), np.full((520, 520), 100, np.uint8)
dots[::2, ::2] = 250  # more objects than 16 bits can number
tifffile.imwrite("photo.tif", photo)
tifffile.imwrite("dots.tif", dots)
utm = [(33550, "d", 3, (30, 30, 0)), (33922, "d", 6, (0, 0, 0, 500000, 4000000, 0)), (34735, "H", 16, (1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, 32633))]
tifffile.imwrite("scene.tif", scene, extratags=utm)
potts("predict", "flat/run/model.potts", "photo.tif", "dots.tif", "scene.tif", "--out", "out", "--min-size", "0", "--probabilities")
compare("photo.tif", photo, np.asarray(Image.open("out/photo.png")), tifffile.imread("out/photo.objects.tif"), (0.5, 0.25), "mm²", np.load("out/photo.npy"))
np.testing.assert_array_equal(tifffile.imread("out/dots.objects.tif")[::2, ::2].ravel(), np.arange(260 * 260) + 1)
for row in compare("scene.tif", scene, tifffile.imread("out/scene.tif"), tifffile.imread("out/scene.objects.tif"), (30, 30), "ha", pixel_size=0.09):
    place = 500000 + 30 * (float(row["centre_x"]) + 0.5), 4000000 - 30 * (float(row["centre_y"]) + 0.5)
    np.testing.assert_allclose((float(row["map_x"]), float(row["map_y"])), place, atol=0.02, rtol=0)
with tifffile.TiffFile("out/scene.objects.tif") as file:
    assert file.pages[0].tags[33922].value == utm[1][3]

train("deep", (12, 48, 48), "dimensions: 3\n")
volume = blobs(20, 50, 60)
tifffile.imwrite("stack.tif", volume, imagej=True, resolution=(4, 2), metadata={"axes": "ZYX", "spacing": 2, "unit": "um"})
scan = nibabel.Nifti1Image(volume.T, np.diag([0.25, 0.5, 2, 1]))
scan.header.set_xyzt_units("mm")
nibabel.save(scan, "scan.nii.gz")
np.save("array.npy", volume)
potts("predict", "deep/run/model.potts", "stack.tif", "scan.nii.gz", "array.npy", "--out", "out", "--min-size", "0")
compare("stack.tif", volume, tifffile.imread("out/stack.tif"), tifffile.imread("out/stack.objects.tif"), (2, 0.5, 0.25), "µm³")
compare("array.npy", volume, np.load("out/array.npy"), np.load("out/array.objects.npy"), (1, 1, 1), "voxels")
numbered = nibabel.load("out/scan.objects.nii.gz")
np.testing.assert_array_equal(numbered.affine, scan.affine)
compare("scan.nii.gz", volume, np.asarray(nibabel.load("out/scan.nii.gz").dataobj).T, np.asarray(numbered.dataobj).T, (2, 0.5, 0.25), "mm³")
assert len(rows_of("dots.tif")) == 260 * 260 and rows_of("photo.tif")[0]["centre_z"] == ""
