// What buttons and keys do.

import { batch } from "@preact/signals";
import { call, Refusal, type Stroke } from "./api";
import * as state from "./state";

export function complain(error: unknown) {
  if (error instanceof Refusal) state.message.value = error.message[0]!.toUpperCase() + error.message.slice(1);
}

let queue = Promise.resolve();

/** Changes of the labels reach the server one at a time, in the order in which they were made. */
function inTurn(change: () => Promise<void>) {
  queue = queue.then(change).catch(complain);
}

const RETRY_MS = 1000;

/** Sends a stroke until the server answers. Painting it twice does no harm. */
async function deliver(stroke: Stroke): Promise<void> {
  try {
    await call("stroke", stroke);
  } catch (error) {
    if (error instanceof Refusal) throw new Refusal(`That stroke was not saved: ${error.message}`);
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
    return deliver(stroke);
  }
}

export function paint(stroke: Stroke) {
  state.unsaved.value = [...state.unsaved.value, stroke];
  state.suggestion.value = null;
  inTurn(async () => {
    try {
      await deliver(stroke);
      state.unshown.value = [...state.unshown.value, stroke];
    } finally {
      state.unsaved.value = state.unsaved.value.slice(1);
    }
  });
}

/** Less than the pause after which the server starts its slow work. */
const PRESS_EVERY_MS = 700;
let lastPress = -Infinity;

/** Says that a stroke is on its way, so that the processors are free when it ends. */
export function announceStroke() {
  if (performance.now() - lastPress < PRESS_EVERY_MS) return;
  lastPress = performance.now();
  call("press", {}).catch(complain);
}

export function reverse(way: "undo" | "redo") {
  inTurn(async () => open((await call(way, {})) ?? state.picture.value.id));
}

export function open(id: number) {
  state.pictureId.value = id;
  history.replaceState(null, "", `#${id}`);
}

export function stepFile(by: number) {
  const files = state.files.value;
  const next = files[files.indexOf(state.picture.value.file) + by];
  if (next) open(next.pictures[0]!.id);
}

export function stepSlice(by: number) {
  const { file, page } = state.picture.value;
  const next = file.pictures[page + by];
  if (next) open(next.id);
}

export function chooseClass(value: number) {
  state.classValue.value = value;
  if (["eraser", "accept", "pan"].includes(state.tool.value)) state.tool.value = "brush";
}

export function addClass() {
  inTurn(async () => chooseClass((await call("add-class", {})).value));
}

export function scaleBrush(factor: number) {
  const round = factor > 1 ? Math.ceil : Math.floor;
  state.brushSize.value = Math.min(Math.max(round(state.brushSize.value * factor), 1), state.LARGEST_BRUSH);
}

let seed = 0;

export async function suggest() {
  if (state.searching.value) return;
  state.searching.value = true;
  try {
    const place = await call("suggest", { picture: state.picture.value.id, seed: seed++ });
    batch(() => {
      open(place.picture);
      state.suggestion.value = place;
    });
  } catch (error) {
    complain(error);
  }
  state.searching.value = false;
}

export function startJob(job: "save" | "label-all") {
  inTurn(async () => {
    await call(job, {});
    state.dialog.value = "results";
  });
}

export function switchTheme() {
  state.theme.value = state.theme.value === "dark" ? "light" : "dark";
  localStorage.setItem("theme", state.theme.value);
}
