// A layer of canvases, one for each tile in view. Positions are the picture's pixels, and zoom 0 shows them one to one.

import L from "leaflet";
import { complain } from "../actions";
import type { Area } from "../api";
import type { Picture } from "../state";

export const TILE_SIDE = 512;
/** A picture up to this side is always shown from its own pixels. */
const UNSHRUNK_SIDE = 2048;

export interface Tile {
  name: { picture: number; level: number; x: number; y: number };
  area: Area;
  /** The size of its data, which is less than the canvas's at the picture's edge. */
  width: number;
  height: number;
  canvas: HTMLCanvasElement;
  data?: Uint8ClampedArray<ArrayBuffer>;
  request?: AbortController;
}

export function intersect(a: Area, b: Area): Area {
  return [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
}

export function boundsOf({ width, height }: Picture) {
  return L.latLngBounds([0, 0], [height, width]);
}

export function viewOf(map: L.Map): Area {
  const view = map.getBounds();
  return [Math.floor(view.getWest()), Math.floor(view.getSouth()), Math.ceil(view.getEast()), Math.ceil(view.getNorth())];
}

export class TileLayer extends L.GridLayer {
  readonly tiles = new Map<HTMLElement, Tile>();

  constructor(
    readonly picture: Picture,
    name: string,
    private readonly load: (tile: Tile) => Promise<void>,
  ) {
    const levels = Math.max(Math.ceil(Math.log2(Math.max(picture.width, picture.height) / UNSHRUNK_SIDE)), 0);
    super({
      className: name,
      tileSize: TILE_SIDE,
      bounds: boundsOf(picture),
      minZoom: -Infinity,
      minNativeZoom: -levels,
      maxNativeZoom: 0,
      keepBuffer: 1,
      updateWhenZooming: false,
    });
    this.on("tileunload tileabort", (event) => {
      const canvas = (event as L.TileEvent).tile;
      this.tiles.get(canvas)?.request?.abort();
      this.tiles.delete(canvas);
    });
  }

  protected override createTile({ x, y, z }: L.Coords, done: L.DoneCallback) {
    const level = Math.abs(z);
    const side = TILE_SIDE * 2 ** level;
    const area = intersect([x * side, y * side, (x + 1) * side, (y + 1) * side], [0, 0, this.picture.width, this.picture.height]);
    // Leaflet drops an unfinished image when the zoom changes, and would take a bare canvas for one.
    const canvas = Object.assign(document.createElement("canvas"), { width: TILE_SIDE, height: TILE_SIDE, complete: true });
    const tile: Tile = {
      name: { picture: this.picture.id, level, x, y },
      area,
      width: Math.ceil((area[2] - area[0]) / 2 ** level),
      height: Math.ceil((area[3] - area[1]) / 2 ** level),
      canvas,
    };
    this.tiles.set(canvas, tile);
    this.load(tile)
      .catch(complain)
      .then(() => this.tiles.has(canvas) && done(undefined, canvas));
    return canvas;
  }

  /** Loads every tile again. Each shows what it has until then. */
  async reload() {
    await Promise.all([...this.tiles.values()].map((tile) => this.load(tile).catch(complain)));
  }
}

/** Cancels a tile's request, and returns the signal for its next. */
export function renew(tile: Tile) {
  tile.request?.abort();
  tile.request = new AbortController();
  return tile.request.signal;
}

export function show(tile: Tile, rgba: Uint8ClampedArray<ArrayBuffer>) {
  tile.canvas.getContext("2d")!.putImageData(new ImageData(rgba, tile.width), 0, 0);
}

/** A browser has six connections to a server. Each kind of request keeps to its share, so that a stroke never waits. */
export function lane(width: number) {
  const waiting: (() => void)[] = [];
  let free = width;
  return async <T>(request: () => Promise<T>): Promise<T> => {
    if (free > 0) free--;
    else await new Promise<void>((resume) => waiting.push(resume));
    try {
      return await request();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
