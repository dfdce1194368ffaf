// All that the page knows. The viewer and the panels follow these signals.

import { computed, effect, signal } from "@preact/signals";
import type { Listing, Place, Status, Stroke } from "./api";

export interface Picture {
  id: number;
  file: File;
  page: number;
  width: number;
  height: number;
  bands: number;
}

export interface File {
  name: string;
  pictures: Picture[];
}

export type Tool = "brush" | "eraser" | "polygon" | "fill" | "accept" | "pan";
export type Overlay = "labels" | "outlines" | "probability" | "uncertainty";

// From the server. The page is drawn once both have come.
export const folder = signal<Listing>(undefined!);
export const status = signal<Status>(undefined!);
export const connected = signal(true);

export const files = computed(() => {
  let id = 0;
  return folder.value.files.map(({ name, pages }) => {
    const file: File = { name, pictures: [] };
    file.pictures = pages.map(([width, height, bands], page) => ({ id: id++, file, page, width, height, bands }));
    return file;
  });
});
export const pictures = computed(() => files.value.flatMap((file) => file.pictures));

/** A part of the status that tells its followers only when its content changes. */
function part<T>(pick: (all: Status) => T) {
  const text = computed(() => JSON.stringify(pick(status.value)));
  return computed((): T => JSON.parse(text.value));
}

export const revision = part((all) => all.revision);
export const classes = part((all) => all.classes);
export const model = part((all) => all.model);
export const pipeline = part((all) => all.pipeline);
const labelledIds = part((all) => all.labelled);
export const labelled = computed(() => new Set(labelledIds.value));

// The user's choices. The picture is kept in the address, so that it survives a reload.
export const pictureId = signal(Number(location.hash.slice(1)));
export const picture = computed(() => pictures.value[pictureId.value] ?? pictures.value[0]!);
export const classValue = signal(0);
export const chosenClass = computed(() => classes.value.find((one) => one.value === classValue.value) ?? classes.value[0]!);
export const tool = signal<Tool>("brush");
export const brushSize = signal(6);
export const LARGEST_BRUSH = 256;
export const overlay = signal<Overlay>("labels");
export const overlayOpacity = signal(0.4);
export const strokeOpacity = signal(0.9);
export const peeking = signal(false);
export const panning = signal(false);
export const PLAIN_LOOK = { bands: null as number[] | null, black: 0, white: 1 };
export const look = signal(PLAIN_LOOK);
export const bands = computed(() => {
  const count = picture.value.bands;
  const usual = count < 3 ? [0, count - 1, 0] : [0, 1, 2];
  return look.value.bands?.every((band) => band < count) ? look.value.bands : usual;
});
export const theme = signal(
  localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark"),
);
export const listIsOpen = signal(innerWidth >= 1100);
export const dialog = signal<"keys" | "results" | null>(null);

/** Strokes that the server has yet to confirm, and those that it has but the tiles do not show yet. */
export const unsaved = signal<Stroke[]>([]);
export const unshown = signal<Stroke[]>([]);
export const suggestion = signal<Place | null>(null);
export const searching = signal(false);
export const message = signal("");
/** The model whose answer covers the whole view, or 0. */
export const answered = signal(0);

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});
