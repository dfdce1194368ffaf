import { effect, untracked } from "@preact/signals";
import L from "leaflet";
import { useLayoutEffect, useRef } from "preact/hooks";
import { viewer } from "../keys";
import * as state from "../state";
import { Hand } from "./hand";
import { drawInk } from "./ink";
import { addLayers } from "./layers";

/** A larger picture opens at its middle, since the model would otherwise have to label it all. */
const MOST_FITTED_PIXELS = 1 << 24;
/** The room that the bars over the image take: left and top, and right and bottom. */
const MARGINS = [L.point(72, 16), L.point(16, 72)] as const;

function start(surface: HTMLElement, canvas: HTMLCanvasElement) {
  const map = L.map(surface, {
    crs: L.Util.extend({}, L.CRS.Simple, { transformation: new L.Transformation(1, 0, 1, 0) }),
    maxZoom: 5,
    minZoom: -12,
    zoomSnap: 0,
    wheelPxPerZoomLevel: 110,
    wheelDebounceTime: 15,
    zoomAnimation: false,
    fadeAnimation: false,
    attributionControl: false,
    zoomControl: false,
    dragging: false,
    doubleClickZoom: false,
    boxZoom: false,
    keyboard: false,
    tapHold: false,
    trackResize: false,
  }).setView([0, 0], 0);
  const hand = new Hand(map);

  const fit = () => {
    const { width, height } = state.picture.peek();
    const room = map.getSize().subtract(MARGINS[0]).subtract(MARGINS[1]);
    const scale = Math.min(Math.max(room.x, 1) / width, Math.max(room.y, 1) / height, 2 ** map.getMaxZoom());
    const shift = MARGINS[1].subtract(MARGINS[0]).divideBy(2 * scale);
    map.setView([height / 2 + shift.y, width / 2 + shift.x], Math.log2(scale), { animate: false });
  };
  viewer.current = {
    fit,
    zoom: (by) => map.setZoom(map.getZoom() + by / 2),
    closePolygon: () => hand.closePolygon(),
    dropStroke: () => hand.dropStroke(),
  };

  let shown: state.Picture | undefined;
  effect(() => {
    const picture = state.picture.value;
    return untracked(() => {
      const isOtherSlice = shown?.file === picture.file && shown.width === picture.width && shown.height === picture.height;
      shown = picture;
      hand.dropStroke();
      if (!isOtherSlice && picture.width * picture.height <= MOST_FITTED_PIXELS) fit();
      else if (!isOtherSlice) map.setView([picture.height / 2, picture.width / 2], 0, { animate: false });
      return addLayers(map, picture);
    });
  });
  state.tool.subscribe(() => hand.dropStroke());
  state.suggestion.subscribe((place) => {
    const isInView = place && map.getZoom() >= -1 && map.getBounds().pad(-0.05).contains([place.y, place.x]);
    if (place && !isInView) map.setView([place.y, place.x], Math.max(map.getZoom(), 0), { animate: false });
  });

  const redraw = () => drawInk(map, canvas, hand.stroke.value, hand.pointer.value);
  effect(redraw);
  map.on("move zoom resize", redraw);
  map.on("zoom", () => surface.classList.toggle("enlarged", map.getZoom() >= 1.5)).fire("zoom");
  new ResizeObserver(() => map.invalidateSize()).observe(surface);
}

/** The image and its layers. It lasts as long as the page. */
export function Viewer() {
  const surface = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => start(surface.current!, canvas.current!), []);
  const tool = state.panning.value ? "pan" : state.tool.value;
  return (
    <div class="viewer" data-tool={tool} data-answered={state.answered}>
      <div ref={surface} />
      <canvas ref={canvas} />
    </div>
  );
}
