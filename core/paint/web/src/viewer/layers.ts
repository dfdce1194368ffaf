// A picture's three layers: its pixels, the model's answer, and the user's labels.

import { computed, effect, untracked } from "@preact/signals";
import type L from "leaflet";
import { plane } from "../api";
import * as state from "../state";
import { Answers, shownPlane } from "./answers";
import { classPalette, colour } from "./colours";
import { lane, renew, show, TileLayer } from "./tiles";

const pixelLane = lane(2);
const labelLane = lane(1);

/** Outlines and shades cover little or hide little, so they are drawn more strongly than labels. */
const STRENGTH: Record<state.Overlay, number> = { labels: 1, outlines: 2.5, probability: 1.6, uncertainty: 1.6 };

/** Does something whenever what read depends on changes, but not at first. */
function onChange(read: () => unknown, act: () => void) {
  let isFirst = true;
  return effect(() => {
    read();
    if (!isFirst) untracked(act);
    isFirst = false;
  });
}

function areEqual(a: Uint8ClampedArray, b: Uint8ClampedArray) {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same === b.length;
}

/** Shows a picture, and returns a function that takes it away. */
export function addLayers(map: L.Map, picture: state.Picture) {
  const pixels = new TileLayer(picture, "pixels", async (tile) => {
    const signal = renew(tile);
    const request = { ...tile.name, ...state.look.peek(), bands: state.bands.peek() };
    show(tile, await pixelLane(() => plane("pixels", request, signal)));
  });
  const labels = new TileLayer(picture, "labels", async (tile) => {
    const signal = renew(tile);
    const data = await labelLane(() => plane("labels", tile.name, signal));
    if (tile.data && areEqual(tile.data, data)) return; // a stroke changes few tiles, and drawing one is slow
    tile.data = data;
    colour(tile, classPalette(state.classes.peek()));
  });
  const answers = new Answers(map, picture);
  [pixels, answers.layer, labels].forEach((layer, i) => layer.setZIndex(i + 1).addTo(map));

  let reloads = 0;
  const reloadLabels = async () => {
    const [own, saved] = [++reloads, state.unshown.peek()];
    await labels.reload();
    if (own === reloads && saved.length > 0) state.unshown.value = state.unshown.peek().filter((one) => !saved.includes(one));
  };
  const newest = computed(() => state.unshown.value.at(-1));
  const shown = computed(shownPlane);
  const colours = computed(() => state.classes.value.map((one) => one.value + one.colour).join());
  const stops = [
    onChange(
      () => state.look.value,
      () => pixels.reload(),
    ),
    onChange(() => state.revision.value, reloadLabels),
    onChange(
      () => newest.value,
      () => newest.peek() && reloadLabels(),
    ),
    onChange(
      () => [state.overlay.value, colours.value],
      () => answers.recolour(),
    ),
    onChange(
      () => colours.value,
      () => labels.tiles.forEach((tile) => colour(tile, classPalette(state.classes.peek()))),
    ),
    effect(() => answers.ask(state.model.value?.id ?? 0, shown.value)),
    effect(() => {
      const visible = state.peeking.value ? 0 : 1;
      answers.layer.setOpacity(visible * Math.min(state.overlayOpacity.value * STRENGTH[state.overlay.value], 1));
      labels.setOpacity(visible * state.strokeOpacity.value);
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    for (const layer of [pixels, answers.layer, labels]) layer.remove();
    state.unshown.value = [];
  };
}
