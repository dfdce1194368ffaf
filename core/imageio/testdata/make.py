"""Writes the synthetic images in this folder with Pillow, tifffile and NumPy.

Sample (x, y, band) of page p is 3x + 5y + 11band + 17p, times a scale in deep files.
"""

import numpy as np
import tifffile
from PIL import Image

page, y, x, band = np.indices((3, 18, 21, 5))
ramps = (3 * x + 5 * y + 11 * band + 17 * page).astype(np.uint8)
bands, colour, grey = ramps[0], ramps[0, ..., :3], ramps[0, ..., 0]
deep, stack = ramps.astype(np.uint16) * 300, ramps[..., 0]
planes = deep[0].transpose(2, 0, 1)
write = tifffile.imwrite

write("lzw-predictor.tif", colour, compression="lzw", predictor=True, rowsperstrip=5)
write("packbits-big.tif", grey, compression="packbits", bigtiff=True)
write(
    "tiles-motorola.tif",
    deep[0, ..., :3],
    tile=(16, 16),
    byteorder=">",
    compression="zlib",
    predictor=True,
)
write(
    "planar.tif",
    planes,
    planarconfig="separate",
    photometric="minisblack",
    compression="zstd",
    rowsperstrip=7,
)
write(
    "float.tif",
    bands / np.float32(4),
    planarconfig="contig",
    compression="zlib",
    predictor=True,
)
write("signed.tif", -grey.astype(np.int16))
write("twelve-bit.tif", grey.astype(np.uint16) * 16, bitspersample=12)
write("white-is-zero.tif", 255 - grey, photometric="miniswhite")
write("opaque-alpha.tif", np.dstack([colour, np.full_like(grey, 255)]))
write("fourth-band.tif", bands[..., :4])
write("rows-as-pages.tif", bands)
write("stack.tif", stack, photometric="minisblack")
write("one-directory.tif", stack, imagej=True, truncate=True, metadata={"axes": "ZYX"})
hyperstack = ramps[..., :2].transpose(0, 3, 1, 2)
write("imagej-channels.tif", hyperstack, imagej=True)
write(
    "ome-channels.tif",
    hyperstack.swapaxes(0, 1),
    ome=True,
    photometric="minisblack",
    metadata={"axes": "CZYX"},
)
write("jpeg.tif", colour, compression="jpeg", tile=(16, 16))
with tifffile.TiffWriter("overview.tif") as file:
    file.write(grey)
    file.write(grey[::2, ::2], subfiletype=1)

np.save("bands-first.npy", deep[0, ..., :3].transpose(2, 0, 1))
np.save("stack.npy", ramps[..., :1])
np.save("ambiguous.npy", np.zeros((6, 7, 7), np.uint8))

picture = Image.fromarray(colour)
picture.save("progressive.jpg", quality=95, progressive=True)
picture.convert("CMYK").save("cmyk.jpg", quality=95)
picture.convert("CMYK").save("cmyk.tif")
picture.save("lossy.webp", quality=95)
picture.save("plain.bmp")
picture.convert("RGBA").save("alpha.png")
Image.fromarray(grey).save("grey.gif")
Image.fromarray(grey > 70).save("fax.tif", compression="group4")
Image.fromarray(grey > 70).save("fax-3.tif", compression="group3")
Image.fromarray(grey > 70).save(
    "fax-padded.tif", compression="group3", tiffinfo={292: 4}
)
Image.fromarray(grey > 70).save("fax-runs.tif", compression="tiff_ccitt")

# The same coefficients of a busy picture, with and without restart markers.
noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8))
busy = noise.resize((37, 35))
busy.save("restart-none.jpg", progressive=True)
busy.save("restart-rows.jpg", progressive=True, restart_marker_rows=1)
busy.save("restart-blocks.jpg", progressive=True, restart_marker_blocks=2)

# Each is stored so that its orientation turns it upright.
turn = Image.Transpose
undo = [turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM, turn.TRANSPOSE]
undo += [turn.ROTATE_90, turn.TRANSVERSE, turn.ROTATE_270]
for code, suffix in enumerate(["png", "webp", "png", "tif", "jpg", "png", "webp"], 2):
    exif = Image.Exif()
    exif[274] = code
    picture.transpose(undo[code - 2]).save(
        f"exif-{code}.{suffix}", exif=exif, lossless=True, quality=95
    )
