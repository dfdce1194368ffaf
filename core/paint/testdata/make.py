"""Writes the TIFF files of this folder, with tifffile."""

import numpy as np
import tifffile

full = np.zeros((2, 128, 256), np.uint8)
quarter = np.stack([np.full((32, 64), 4), np.tile(np.arange(64), (32, 1))]).astype(np.uint8)
options = {"tile": (64, 64), "compression": "zlib", "photometric": "minisblack"}

with tifffile.TiffWriter("overviews.tif") as file:
    file.write(full, planarconfig="separate", **options)
    file.write(quarter, planarconfig="separate", subfiletype=1, **options)

with tifffile.TiffWriter("overviews-ome.tif", ome=True) as file:
    file.write(full, subifds=1, metadata={"axes": "CYX"}, **options)
    file.write(quarter, subfiletype=1, **options)
