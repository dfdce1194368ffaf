// The keyboard. The tables here also fill the list of keys and the buttons' tips.

import * as actions from "./actions";
import * as state from "./state";

export const TOOLS: Record<state.Tool, { key: string; name: string }> = {
  brush: { key: "B", name: "Brush" },
  eraser: { key: "E", name: "Eraser" },
  polygon: { key: "P", name: "Polygon" },
  fill: { key: "F", name: "Fill an outline" },
  accept: { key: "A", name: "Accept a predicted region" },
  pan: { key: "H", name: "Move the view" },
};

export const OVERLAYS: Record<state.Overlay, { key: string; name: string }> = {
  labels: { key: "L", name: "Labels" },
  outlines: { key: "O", name: "Outlines" },
  probability: { key: "R", name: "Probability" },
  uncertainty: { key: "U", name: "Uncertainty" },
};

export function entries<Key extends string, Value>(table: Record<Key, Value>) {
  return Object.entries(table) as [Key, Value][];
}

/** What the keys ask of the viewer. */
export interface View {
  fit(): void;
  zoom(by: number): void;
  closePolygon(): void;
  dropStroke(): void;
}

export const viewer: { current?: View } = {};

interface Shortcut {
  name: string;
  keys: Record<string, () => void>;
  shown?: string[];
}

function fade(by: number) {
  state.overlayOpacity.value = Math.min(Math.max(state.overlayOpacity.value + by, 0), 1);
}

function nthClass(n: number) {
  const found = state.classes.value[n];
  if (found) actions.chooseClass(found.value);
}

export const SHORTCUTS: Record<string, Shortcut[]> = {
  Painting: [
    ...entries(TOOLS).map(([tool, { key, name }]) => ({ name, keys: { [key]: () => (state.tool.value = tool) } })),
    { name: "Smaller, larger brush", keys: { "[": () => actions.scaleBrush(0.8), "]": () => actions.scaleBrush(1.25) } },
    { name: "Close a polygon", keys: { Enter: () => viewer.current?.closePolygon() } },
    { name: "Drop a polygon", keys: { Escape: () => viewer.current?.dropStroke() } },
    {
      name: "Choose a class",
      keys: Object.fromEntries(Array.from({ length: 9 }, (_, n) => [n + 1, () => nthClass(n)])),
      shown: ["1 to 9"],
    },
    { name: "Add a class", keys: { C: actions.addClass } },
    { name: "Undo", keys: { "Ctrl+Z": () => actions.reverse("undo") } },
    {
      name: "Redo",
      keys: { "Ctrl+Y": () => actions.reverse("redo"), "Ctrl+Shift+Z": () => actions.reverse("redo") },
      shown: ["Ctrl+Y"],
    },
  ],
  Looking: [
    ...entries(OVERLAYS).map(([overlay, { key, name }]) => ({ name, keys: { [key]: () => (state.overlay.value = overlay) } })),
    { name: "Fainter, stronger", keys: { ",": () => fade(-0.1), ".": () => fade(0.1) } },
    { name: "Hold for the bare image", keys: { X: () => (state.peeking.value = true) } },
    { name: "Hold to move the view", keys: { Space: () => (state.panning.value = true) } },
    {
      name: "Zoom out, in",
      keys: { "-": () => viewer.current?.zoom(-1), "+": () => viewer.current?.zoom(1), "=": () => viewer.current?.zoom(1) },
      shown: ["-", "+"],
    },
    { name: "Whole image", keys: { 0: () => viewer.current?.fit() } },
    { name: "Dark or light", keys: { T: actions.switchTheme } },
  ],
  "Folder and model": [
    { name: "Previous, next image", keys: { Left: () => actions.stepFile(-1), Right: () => actions.stepFile(1) } },
    { name: "Previous, next slice", keys: { Up: () => actions.stepSlice(-1), Down: () => actions.stepSlice(1) } },
    { name: "List of images", keys: { I: () => (state.listIsOpen.value = !state.listIsOpen.value) } },
    { name: "Where to paint next", keys: { N: actions.suggest } },
    { name: "Save the model", keys: { "Ctrl+S": () => actions.startJob("save") } },
    { name: "Label all images", keys: { "Ctrl+Enter": () => actions.startJob("label-all") } },
    { name: "These keys", keys: { "?": () => (state.dialog.value = "keys") } },
  ],
};

function nameOf(event: KeyboardEvent) {
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toUpperCase() : event.key.replace("Arrow", "");
  const withControl = (event.ctrlKey && !event.altKey) || event.metaKey; // some keyboards type [ with both Ctrl and Alt
  return withControl ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}` : key;
}

/** Whether the control that has the focus needs the key for itself. */
function isTaken(key: string, focus: Element | null) {
  if (focus?.matches("input[type=text], input[type=search], select")) return true;
  return !!focus?.matches("button, input, summary") && /^(Enter|Space|Left|Right|Up|Down)$/.test(key);
}

export function listenToKeys() {
  const all = new Map(Object.values(SHORTCUTS).flatMap((group) => group.flatMap(({ keys }) => Object.entries(keys))));
  addEventListener("keydown", (event) => {
    const key = nameOf(event);
    const act = all.get(key);
    if (!act || state.dialog.value || isTaken(key, document.activeElement)) return;
    event.preventDefault();
    act();
  });
  const release = () => (state.peeking.value = state.panning.value = false);
  addEventListener("keyup", (event) => /^(X|Space)$/.test(nameOf(event)) && release());
  addEventListener("blur", release);
  // A control that was clicked gives the keys back to the painting.
  addEventListener("pointerup", () => {
    const focus = document.activeElement;
    if (focus instanceof HTMLElement && focus.matches("button, summary, input[type=range]")) focus.blur();
  });
  addEventListener("change", ({ target }) => target instanceof HTMLSelectElement && target.blur());
}
