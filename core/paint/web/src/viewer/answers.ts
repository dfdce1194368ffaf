// The model's answer, fetched for what is in view, in blocks from the middle outward.

import type L from "leaflet";
import { complain } from "../actions";
import { plane, UNLABELLED, type Area } from "../api";
import * as state from "../state";
import { classPalette, colour, rampPalette } from "./colours";
import { intersect, TILE_SIDE, TileLayer, viewOf, type Tile } from "./tiles";

const SHOW_VALUES = -1;
const SHOW_UNCERTAINTY = -2;
const UNCERTAIN_COLOUR = "#ffe14d";
const AT_ONCE = 2;
/** A view is widened to multiples of this, so that a slight move needs nothing new. */
const GRAIN = 32;

interface Block {
  tile: Tile;
  key: string;
  area: Area;
}

function covers(a: Area | undefined, b: Area) {
  return a !== undefined && intersect(a, b).every((side, i) => side === b[i]);
}

export function shownPlane() {
  const overlay = state.overlay.value;
  return overlay === "probability" ? state.chosenClass.value.value : overlay === "uncertainty" ? SHOW_UNCERTAINTY : SHOW_VALUES;
}

export class Answers {
  readonly layer: TileLayer;
  private model = 0;
  private show = SHOW_VALUES;
  /** The part of each block that has been asked of this model. */
  private asked = new WeakMap<Tile, Map<string, Area>>();
  private requests = new AbortController();
  private running = 0;

  constructor(
    private readonly map: L.Map,
    private readonly picture: state.Picture,
  ) {
    this.layer = new TileLayer(picture, "answer", async () => queueMicrotask(this.fetchMore));
    this.layer.on("add", () => map.on("moveend", this.fetchMore));
    this.layer.on("remove", () => {
      map.off("moveend", this.fetchMore);
      this.ask(0, this.show);
    });
  }

  /** Starts again, with another model or plane. An older model's answer stays until it is replaced. */
  ask(model: number, show: number) {
    this.requests.abort();
    for (const tile of model === 0 || show !== this.show ? this.layer.tiles.values() : []) {
      tile.data = undefined;
      tile.canvas.getContext("2d")!.clearRect(0, 0, TILE_SIDE, TILE_SIDE);
    }
    [this.model, this.show, this.asked, this.requests, this.running] = [model, show, new WeakMap(), new AbortController(), 0];
    state.answered.value = 0;
    this.fetchMore();
  }

  recolour(tiles: Iterable<Tile> = this.layer.tiles.values()) {
    const overlay = state.overlay.peek();
    const palette =
      this.show === SHOW_VALUES
        ? classPalette(state.classes.peek())
        : rampPalette(this.show === SHOW_UNCERTAINTY ? UNCERTAIN_COLOUR : state.chosenClass.peek().colour);
    for (const tile of tiles) colour(tile, palette, overlay === "outlines");
  }

  private readonly fetchMore = () => {
    while (this.model !== 0 && this.running < AT_ONCE) {
      const block = this.nearestMissing();
      state.answered.value = block || this.running > 0 ? 0 : this.model;
      if (!block) return;
      this.fetch(block);
    }
  };

  private nearestMissing() {
    const view = viewOf(this.map);
    const away = ([left, top, right, bottom]: Area) =>
      Math.hypot(left + right - view[0] - view[2], top + bottom - view[1] - view[3]);
    let nearest: Block | undefined;
    for (const tile of this.layer.tiles.values()) {
      const grain = Math.max(GRAIN, 2 ** tile.name.level);
      const wanted = intersect(view.map((side, i) => (i < 2 ? Math.floor : Math.ceil)(side / grain) * grain) as Area, tile.area);
      for (let y = wanted[1] - (wanted[1] % TILE_SIDE); y < wanted[3] && wanted[1] < wanted[3]; y += TILE_SIDE) {
        for (let x = wanted[0] - (wanted[0] % TILE_SIDE); x < wanted[2] && wanted[0] < wanted[2]; x += TILE_SIDE) {
          const block = { tile, key: `${x} ${y}`, area: intersect([x, y, x + TILE_SIDE, y + TILE_SIDE], wanted) };
          const isMissing = !covers(this.asked.get(tile)?.get(block.key), block.area);
          if (isMissing && (!nearest || away(block.area) < away(nearest.area))) nearest = block;
        }
      }
    }
    return nearest;
  }

  private async fetch({ tile, key, area }: Block) {
    const { signal } = this.requests;
    const { level } = tile.name;
    this.asked.set(tile, (this.asked.get(tile) ?? new Map()).set(key, area));
    this.running++;
    const bytes = await plane("answer", { picture: this.picture.id, level, show: this.show, area }, signal).catch(complain);
    if (signal.aborted) return;
    this.running--;
    if (bytes) {
      const shrink = (length: number) => Math.ceil(length / 2 ** level);
      const [left, top, width] = [shrink(area[0] - tile.area[0]), shrink(area[1] - tile.area[1]), shrink(area[2] - area[0])];
      tile.data ??= new Uint8ClampedArray(tile.width * tile.height).fill(this.show === SHOW_VALUES ? UNLABELLED : 0);
      for (let y = 0; y * width < bytes.length; y++) {
        tile.data.set(bytes.subarray(y * width, (y + 1) * width), (top + y) * tile.width + left);
      }
      this.recolour([tile]);
    }
    this.fetchMore();
  }
}
