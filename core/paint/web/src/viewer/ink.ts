// What is drawn over the tiles at once: strokes that they do not show yet, the brush's outline, and the suggested place.

import type L from "leaflet";
import { UNLABELLED, type Point, type Stroke } from "../api";
import * as state from "../state";

const ERASER_COLOUR = "#ffffff";

export function drawInk(map: L.Map, canvas: HTMLCanvasElement, present: Stroke | null, pointer: Point | null) {
  const size = map.getSize().multiplyBy(devicePixelRatio).round();
  if (canvas.width !== size.x || canvas.height !== size.y) [canvas.width, canvas.height] = [size.x, size.y];
  const ink = canvas.getContext("2d")!;
  const scale = 2 ** map.getZoom();
  const origin = map.latLngToContainerPoint([0, 0]);
  const hairline = 1 / scale;
  ink.reset();
  ink.scale(devicePixelRatio, devicePixelRatio);
  ink.transform(scale, 0, 0, scale, origin.x, origin.y);
  ink.lineCap = ink.lineJoin = "round";

  const { id } = state.picture.value;
  for (const stroke of [...state.unshown.value, ...state.unsaved.value, ...(present ? [present] : [])]) {
    if (stroke.picture !== id || (stroke.tool !== "brush" && stroke.tool !== "polygon")) continue;
    const isOpen = stroke === present && stroke.tool === "polygon";
    const path = stroke.paths[0]!;
    ink.strokeStyle = ink.fillStyle = state.classes.value.find((one) => one.value === stroke.value)?.colour ?? ERASER_COLOUR;
    ink.beginPath();
    ink.moveTo(...path[0]!);
    for (const point of isOpen && pointer ? [...path, pointer] : path) ink.lineTo(...point);
    ink.globalAlpha = isOpen || stroke.value === UNLABELLED ? 0.4 : 0.9;
    if (stroke.tool === "polygon") ink.fill("evenodd");
    if (isOpen) ink.globalAlpha = 1;
    ink.lineWidth = stroke.tool === "brush" ? 2 * stroke.radius : 2 * hairline;
    ink.stroke();
  }

  // A light ring on a dark one shows on any image.
  const ring = ([x, y]: Point, radius: number, colour: string, width: number) => {
    ink.globalAlpha = 1;
    ink.beginPath();
    ink.arc(x, y, radius, 0, 2 * Math.PI);
    [ink.strokeStyle, ink.lineWidth] = ["#000a", (width + 2) * hairline];
    ink.stroke();
    [ink.strokeStyle, ink.lineWidth] = [colour, width * hairline];
    ink.stroke();
  };
  const place = state.suggestion.value;
  if (place?.picture === id) ring([place.x, place.y], Math.max(1.5 * place.radius, 24 * hairline), "#fff", 3);
  if (present?.tool === "polygon") ring(present.paths[0]![0]!, 5 * hairline, "#fff", 1.5);
  const tool = state.tool.value;
  if (pointer && !state.panning.value && (tool === "brush" || tool === "eraser")) {
    ring(pointer, state.brushSize.value / 2, tool === "brush" ? state.chosenClass.value.colour : ERASER_COLOUR, 1.5);
  }
}
