"""Writes volumes with nibabel, tifffile and NumPy, and checks potts's labels for them: peers.py write|check FOLDER.

A voxel's value is x + 7y + 3z + 50t + 100c. Its label is that, at t = c = 0, modulo 3.
"""

import sys
from pathlib import Path

import nibabel
import numpy as np
import tifffile

t, z, c, y, x = np.indices((2, 5, 2, 6, 7))
TZCYX = (x + 7 * y + 3 * z + 50 * t + 100 * c).astype(np.uint8)
ZYX = TZCYX[0, :, 0]
VALUES = np.array([0, 7, 300])
AFFINE = np.array([[0.5, 0.02, 0, -10], [0, 0.25, -0.1, 4], [0, 0.01, 2, 7.5], [0, 0, 0, 1]])


def nifti(array, kind=nibabel.Nifti1Image, **header):
    image = kind(array.T, AFFINE, kind.header_class(**header), dtype=array.dtype)
    image.header.set_zooms((0.5, 0.25, 2) + (1,) * (array.ndim - 3))
    image.header.set_xyzt_units("mm")
    return image


def write(folder):
    scaled = nifti(ZYX * 2 + np.int16(10))
    scaled.header.set_slope_inter(0.5, -5)
    turned = nifti(ZYX).as_reoriented([[2, -1], [0, 1], [1, -1]])
    quaternion = nibabel.Nifti1Image(np.asarray(turned.dataobj), None, turned.header)
    quaternion.header.set_qform(turned.affine, 1)
    quaternion.header.set_sform(None, 0)
    quaternion.header.set_zooms((0.25, 2, 0.5))
    turned.header.set_zooms((0.25, 2, 0.5))
    for name, image in {
        "plain.nii": nifti(ZYX),
        "float.nii.gz": nifti(ZYX.astype(np.float64)),
        "big-endian.nii": nifti(ZYX.astype(np.uint16), endianness=">"),
        "second.nii.gz": nifti(ZYX.astype(np.int32), nibabel.Nifti2Image),
        "scaled.nii.gz": scaled,
        "turned.nii.gz": turned,
        "quaternion.nii": quaternion,
        "times.nii.gz": nifti(TZCYX[:, :, 0]),
        "channels.nii": nifti(TZCYX[0].swapaxes(0, 1)),
    }.items():
        nibabel.save(image, folder / name)

    fiji = {"imagej": True, "resolution": (2, 4)}
    sizes = {"spacing": 2, "unit": "micron"}
    tifffile.imwrite(folder / "fiji.tif", ZYX, **fiji, metadata={"axes": "ZYX", **sizes})
    tifffile.imwrite(folder / "truncated.tif", ZYX, **fiji, truncate=True, metadata={"axes": "ZYX", "spacing": 2, "unit": "\\u00B5m"})
    tifffile.imwrite(folder / "hyperstack.tif", TZCYX, **fiji, metadata={"axes": "TZCYX", **sizes})
    tifffile.imwrite(folder / "misnamed.tif", ZYX, **fiji, metadata=sizes)
    ome = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2000, "PhysicalSizeZUnit": "nm"}
    tifffile.imwrite(folder / "zct.ome.tif", TZCYX.transpose(1, 2, 0, 3, 4), metadata={"axes": "ZCTYX", **ome})
    tifffile.imwrite(folder / "pages.tif", ZYX.astype(np.float32), compression="zlib", metadata=None)
    tifffile.imwrite(folder / "shaped.tif", TZCYX[:, :, 0])
    tifffile.imwrite(folder / "named.tif", TZCYX[:, :, 0].swapaxes(0, 1), metadata={"axes": "ZTYX"})
    np.save(folder / "rows.npy", ZYX)
    np.save(folder / "fortran.npy", np.asfortranarray(ZYX.astype(np.int64)))
    np.save(folder / "last.npy", np.ascontiguousarray(ZYX.transpose(1, 2, 0)))


def check(folder):
    for path in sorted((folder / "labels").iterdir()):
        original = folder / path.name
        if ".nii" in path.name:
            image, labels = nibabel.load(original), nibabel.load(path)
            values = image.get_fdata().reshape(image.shape[:3] + (-1,))[..., 0].astype(int)
            assert np.array_equal(np.asarray(labels.dataobj), VALUES[values % 3]), path
            assert np.allclose(labels.affine, image.affine, atol=1e-6), path
            assert labels.header.get_zooms() == image.header.get_zooms()[:3] and labels.header.get_xyzt_units()[0] == "mm", path
        elif path.suffix == ".npy":
            assert np.array_equal(np.load(path), VALUES[np.load(original) % 3]), path
        else:
            with tifffile.TiffFile(path) as file:
                assert file.series[0].axes == "ZYX" and np.array_equal(file.asarray(), VALUES[ZYX % 3]), path
                assert file.pages[0].resolution == (2, 4), path
                if path.name.endswith(".ome.tif"):
                    pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
                    assert [pixels[f"PhysicalSize{key}"] for key in ["X", "Y", "Z", "ZUnit"]] == [0.5, 0.25, 2, "µm"], path
                else:
                    assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (2, "um"), path


{"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
