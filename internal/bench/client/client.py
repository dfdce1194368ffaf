"""The sweep's user of the Python package: it opens a model, and labels the images of a folder one by one, as arrays."""

import pathlib
import sys

import numpy as np
import potts
import tifffile
from PIL import Image

READERS = {".npy": np.load, ".tif": tifffile.imread, ".png": lambda path: np.asarray(Image.open(path))}

model = potts.load(sys.argv[1])
for path in pathlib.Path(sys.argv[2]).iterdir():
    model.predict(READERS[path.suffix](path))
potts.close()  # so that the program's time counts as this script's
