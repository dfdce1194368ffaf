// The server's calls, and the types of status.go. An empty list arrives as null.

export type Point = [x: number, y: number];
export type Area = [left: number, top: number, right: number, bottom: number];

export const UNLABELLED = 255;

export interface Listing {
  name: string;
  out: string;
  files: { name: string; pages: [width: number, height: number, bands: number][] }[];
  notes: string[] | null;
}

export interface Class {
  value: number;
  name: string;
  colour: string;
  given: boolean;
}

export interface Progress {
  task: string;
  done: number;
  total: number;
}

export interface Weight {
  name: string;
  doc: string;
  start: number;
  fixed: number | null;
  min: number | null;
  max: number | null;
}

export interface Step {
  name: string;
  kind: string;
  use: string;
  doc: string;
  optional: boolean;
  weights: Weight[] | null;
}

export interface Job {
  phase: "training" | "labelling" | "done" | "failed";
  report: string;
  classes: string[] | null;
  areas: number[] | null;
  objects: number[] | null;
  notes: string[] | null;
}

export interface Status {
  revision: number;
  classes: Class[];
  labelled: number[] | null;
  canUndo: boolean;
  canRedo: boolean;
  model: { id: number; revision: number; pipeline: string } | null;
  learning: string;
  training: Progress;
  problem: string;
  scores: number[] | null;
  pipeline: {
    name: string;
    changed: boolean;
    offered: string[] | null;
    steps: Step[] | null;
    potentials: string[] | null;
    canSmooth: boolean;
  };
  job: Job | null;
  labelling: Progress;
}

export interface Stroke {
  picture: number;
  tool: "brush" | "polygon" | "fill" | "accept";
  value: number;
  paths: Point[][];
  radius: number;
  view: Area;
}

export interface Place {
  picture: number;
  x: number;
  y: number;
  radius: number;
}

type TileName = { picture: number; level: number; x: number; y: number };
type Nothing = Record<string, never>;

interface Calls {
  folder: [Nothing, Listing];
  commands: [Nothing, string[]];
  stroke: [Stroke, number];
  press: [Nothing, Nothing];
  undo: [Nothing, number | null];
  redo: [Nothing, number | null];
  "add-class": [Nothing, Class];
  "change-class": [Class, Nothing];
  "remove-class": [Class, Nothing];
  suggest: [{ picture: number; seed: number }, Place];
  amend: [{ pipeline?: string; smooth?: true; step?: string; use?: string; parameter?: string; value?: number }, Nothing];
  save: [Nothing, Nothing];
  "label-all": [Nothing, Nothing];
  stop: [Nothing, Nothing];
}

interface Planes {
  pixels: TileName & { bands: number[]; black: number; white: number };
  labels: TileName;
  answer: { picture: number; level: number; show: number; area: Area };
}

/** The server has answered, and said no. Any other error means that it could not be reached. */
export class Refusal extends Error {}

async function post(name: string, body: object, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(body), signal });
  if (response.status === 403) throw new Error("potts paint has been started again, with another address.");
  if (!response.ok) throw new Refusal((await response.text()).trim());
  return response;
}

export async function call<Name extends keyof Calls>(name: Name, body: Calls[Name][0]): Promise<Calls[Name][1]> {
  return (await post(name, body)).json();
}

export async function plane<Name extends keyof Planes>(name: Name, body: Planes[Name], signal: AbortSignal) {
  return new Uint8ClampedArray(await (await post(name, body, signal)).arrayBuffer());
}
