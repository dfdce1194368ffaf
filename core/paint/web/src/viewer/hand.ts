// The mouse, the pen and fingers. Leaflet itself takes the wheel, and pinches.

import { signal } from "@preact/signals";
import type L from "leaflet";
import { announceStroke, paint } from "../actions";
import { UNLABELLED, type Point, type Stroke } from "../api";
import * as state from "../state";
import { viewOf } from "./tiles";

const PEN_ERASER = 32;
/** In pixels of the screen: a click this near to a polygon's first or last corner closes it. */
const NEAR = 8;
/** A longer line is sent in parts. */
const MOST_POINTS = 4000;

export class Hand {
  readonly stroke = signal<Stroke | null>(null);
  readonly pointer = signal<Point | null>(null);
  private drag: { id: number; x: number; y: number; pans: boolean } | null = null;
  /** Once a pen has been used, a finger only moves the view, so that a resting palm paints nothing. */
  private hasPen = false;

  constructor(private readonly map: L.Map) {
    const surface = map.getContainer();
    surface.addEventListener("pointerdown", (event) => this.press(event));
    surface.addEventListener("pointermove", (event) => this.move(event));
    surface.addEventListener("pointerup", (event) => this.lift(event));
    surface.addEventListener("pointercancel", () => this.dropStroke());
    surface.addEventListener("pointerleave", () => (this.pointer.value = null));
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  private place(event: MouseEvent): Point {
    const corner = this.map.getContainer().getBoundingClientRect();
    const { lng, lat } = this.map.containerPointToLatLng([event.clientX - corner.left, event.clientY - corner.top]);
    return [Math.round(lng * 100) / 100, Math.round(lat * 100) / 100];
  }

  private press(event: PointerEvent) {
    const isFinger = event.pointerType === "touch";
    this.hasPen ||= event.pointerType === "pen";
    if (isFinger && !event.isPrimary && !this.hasPen) return this.dropStroke(); // a pinch has begun
    if (this.drag && (isFinger || !this.drag.pans)) return;
    const tool = event.buttons & PEN_ERASER ? "eraser" : state.tool.value;
    const pans = tool === "pan" || state.panning.value || [1, 2].includes(event.button) || (isFinger && this.hasPen);
    this.drag = { id: event.pointerId, x: event.clientX, y: event.clientY, pans };
    this.map.getContainer().setPointerCapture(event.pointerId);
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    if (pans) return;
    announceStroke();

    const at = this.place(event);
    const open = this.stroke.value?.paths[0];
    const isNear = (corner: Point) => Math.hypot(corner[0] - at[0], corner[1] - at[1]) * 2 ** this.map.getZoom() < NEAR;
    if (open && (isNear(open[0]!) || isNear(open.at(-1)!))) return this.closePolygon();
    if (open) return this.extend([at]);
    this.stroke.value = {
      picture: state.picture.value.id,
      tool: tool === "eraser" ? "brush" : tool,
      value: tool === "eraser" ? UNLABELLED : state.chosenClass.value.value,
      paths: [[at]],
      radius: state.brushSize.value / 2,
      view: viewOf(this.map),
    };
  }

  private extend(points: Point[]) {
    const stroke = this.stroke.value!;
    this.stroke.value = { ...stroke, paths: [[...stroke.paths[0]!, ...points]] };
  }

  private move(event: PointerEvent) {
    const { drag } = this;
    this.pointer.value = this.place(event);
    if (drag?.id !== event.pointerId) return;
    if (drag.pans) {
      this.map.panBy([drag.x - event.clientX, drag.y - event.clientY], { animate: false });
      [drag.x, drag.y] = [event.clientX, event.clientY];
    } else if (this.stroke.value?.tool === "brush") {
      announceStroke();
      const between = event.getCoalescedEvents?.() ?? [];
      this.extend((between.length > 0 ? between : [event]).map((one) => this.place(one)));
      const path = this.stroke.value.paths[0]!;
      if (path.length > MOST_POINTS) {
        paint(this.stroke.value);
        this.stroke.value = { ...this.stroke.value, paths: [path.slice(-1)] };
      }
    }
  }

  private lift(event: PointerEvent) {
    if (this.drag?.id !== event.pointerId) return;
    if (this.stroke.value && this.stroke.value.tool !== "polygon") this.finish(this.stroke.value);
    this.drag = null;
  }

  private finish(stroke: Stroke) {
    paint(stroke);
    this.stroke.value = null;
  }

  closePolygon() {
    const stroke = this.stroke.value;
    if (stroke?.tool === "polygon" && stroke.paths[0]!.length >= 3) this.finish(stroke);
  }

  dropStroke() {
    this.stroke.value = this.drag = null;
  }
}
