"""Writes the synthetic images in this folder with Pillow, tifffile, rasterio and NumPy.

Sample (x, y, band) of page p is 3x + 5y + 11band + 17p, times a scale in deep files.
"""

import numpy as np
import rasterio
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

# Planes in other orders, and in several files.
by_channel = hyperstack.swapaxes(0, 1).reshape(6, 18, 21)


def describe(name, pages, description, photometric="minisblack", **more):
    write(
        name,
        pages,
        description=description,
        metadata=None,
        photometric=photometric,
        **more,
    )


def ome(uuid, runs):
    return (
        f'<OME UUID="{uuid}"><Image><Pixels DimensionOrder="XYCZT" '
        f'SizeC="2" SizeZ="3" SizeT="1">{runs}</Pixels></Image></OME>'
    )


def run(channel, z, directory, inside=""):
    place = f'FirstC="{channel}" FirstZ="{z}" IFD="{directory}"'
    return f"<TiffData {place}>{inside}</TiffData>"


describe("imagej-zct.tif", by_channel, "ImageJ=1.54f\nchannels=2\nslices=3\norder=zct")
backwards = "".join(run(c, z, 5 - 3 * c - z) for c in (0, 1) for z in (0, 1, 2))
describe("ome-backwards.tif", by_channel[::-1], ome("u", backwards))
parts = "".join(
    run(c, z, z, f'<UUID FileName="ome-part-{c}.tif">u{c}</UUID>')
    for c in (0, 1)
    for z in (0, 1, 2)
)
describe("ome-part-0.tif", by_channel[:3], ome("u0", parts))
pointer = '<OME UUID="u1"><BinaryOnly MetadataFile="ome-part-0.tif" UUID="u0"/></OME>'
describe("ome-part-1.tif", by_channel[3:], pointer)

# Arrays whose axes the file does not tell.
write("three-slices.tif", stack, photometric="rgb", planarconfig="separate")
write("channels-first.tif", bands.transpose(2, 0, 1))
write("czyx.tif", hyperstack.swapaxes(0, 1), photometric="rgb", planarconfig="separate")
np.save("slices-last.npy", np.asfortranarray(stack.transpose(1, 2, 0)))
np.save("czyx.npy", np.asfortranarray(hyperstack.swapaxes(0, 1)))

# Display tables, and colour spaces.
green = np.outer([0, 257, 0], np.arange(256)).astype(np.uint16)
describe("imagej-green.tif", grey, "ImageJ=1.54f", "palette", colormap=green)
describe("imagej-inverted.tif", grey, "ImageJ=1.54f", "miniswhite")
shuffle = np.random.default_rng(0).permutation(256).astype(np.uint8)
listed = np.zeros((3, 256), np.uint16)
listed[:, shuffle[grey]] = 257 * colour.transpose(2, 0, 1).astype(np.uint16)
describe("imagej-indexed.tif", shuffle[grey], "ImageJ=1.54f", "palette", colormap=listed)
inks = np.dstack([65535 - deep[0, ..., :3], 0 * deep[0, ..., 0]])
write("cmyk-16.tif", inks, photometric="separated")
write("lab.tif", colour, photometric="cielab")
write("bool.tif", grey > 70)


def geotiff(name, pixels, mask=None, **options):
    count, dtype = pixels.shape[2], pixels.dtype
    options |= {"crs": "EPSG:4326", "transform": rasterio.Affine(2, 0, 0, 0, -2, 0)}
    with rasterio.open(name, "w", "GTiff", 21, 18, count, dtype=dtype, **options) as f:
        f.write(pixels.transpose(2, 0, 1))
        if mask is not None:
            f.write_mask(mask)


geotiff("jpeg-bands.tif", colour, compress="jpeg", photometric="minisblack")
geotiff("jpeg-four-bands.tif", bands[..., :4], compress="jpeg")

# Each of these lacks data, or is transparent, where x and y are both below 16.
hole = (x[0, ..., :1] < 16) & (y[0, ..., :1] < 16)
tiles = {"tiled": True, "blockxsize": 16, "blockysize": 16, "compress": "deflate"}
for dtype, fill in [("uint8", 0), ("uint16", 65535), ("int16", -9999), ("float32", 0)]:
    holed = np.where(hole, fill, colour.astype(dtype))
    geotiff(f"hole-{dtype}.tif", holed, nodata=fill, **tiles)
holed = np.where(hole, 255, grey[..., None])
geotiff("hole-sparse.tif", holed, nodata=255, sparse_ok=True, **tiles)
geotiff("hole-zeros.tif", np.where(hole, 0, grey[..., None]), sparse_ok=True, **tiles)
geotiff("hole-mask.tif", colour, mask=~hole[..., 0], **tiles)
opaque = np.where(hole, 0, 255).astype(np.uint8)
geotiff("hole-alpha.tif", np.dstack([colour, opaque]), photometric="rgb", alpha="yes")
keyed = Image.fromarray(holed[..., 0])
keyed.save("hole-grey.png", transparency=255)
keyed.convert("RGB").save("hole-colour.png", transparency=(255, 255, 255))
keyed.convert("P").save("hole-palette.png", transparency=255)
keyed.convert("P").save("hole.gif", transparency=255, optimize=False)
