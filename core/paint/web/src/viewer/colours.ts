// From a tile's bytes to its colours.

import { UNLABELLED, type Class } from "../api";
import { show, type Tile } from "./tiles";

/** A colour for each of the 256 bytes, as red, green, blue and opacity. */
export type Palette = Uint8ClampedArray<ArrayBuffer>;

function channels(colour: string) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

export function classPalette(classes: Class[]): Palette {
  const palette = new Uint8ClampedArray(4 * 256);
  for (const { value, colour } of classes) palette.set([...channels(colour), 255], 4 * value);
  return palette;
}

/** From a dark veil at 0 to the colour at 255. */
export function rampPalette(colour: string): Palette {
  const palette = new Uint8ClampedArray(4 * 256);
  for (let byte = 0; byte < 256; byte++) palette.set([...channels(colour).map((full) => (full * byte) / 255), 255], 4 * byte);
  return palette;
}

export function colour(tile: Tile, palette: Palette, onlyOutlines = false) {
  const { data, width } = tile;
  if (!data) return;
  const words = new Uint32Array(palette.buffer);
  const out = new Uint32Array(data.length);
  const differs = (value: number, other = value) => other !== value && other !== UNLABELLED;
  const isOutline = (i: number, value: number) =>
    differs(value, data[i - width]) ||
    differs(value, data[i + width]) ||
    (i % width > 0 && differs(value, data[i - 1])) ||
    (i % width < width - 1 && differs(value, data[i + 1]));
  for (let i = 0; i < data.length; i++) {
    const value = data[i]!;
    if (!onlyOutlines || isOutline(i, value)) out[i] = words[value]!;
  }
  show(tile, new Uint8ClampedArray(out.buffer));
}
