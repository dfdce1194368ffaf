// The bars that float over the image.

import { Brush, Eraser, Hand, Maximize, PaintBucket, Pentagon, Redo2, Undo2, WandSparkles } from "lucide-preact";
import { open, reverse } from "../actions";
import { entries, OVERLAYS, TOOLS, viewer } from "../keys";
import * as state from "../state";
import { IconButton, Slider } from "./controls";

const ICONS = { brush: Brush, eraser: Eraser, polygon: Pentagon, fill: PaintBucket, accept: WandSparkles, pan: Hand };

export function Toolbar() {
  const { canUndo, canRedo } = state.status.value;
  return (
    <div class="floating tools" role="toolbar" aria-orientation="vertical">
      {entries(TOOLS).map(([tool, { key, name }]) => (
        <IconButton
          key={tool}
          icon={ICONS[tool]}
          name={name}
          hint={key}
          pressed={state.tool.value === tool}
          onClick={() => (state.tool.value = tool)}
        />
      ))}
      <hr />
      <IconButton icon={Undo2} name="Undo" hint="Ctrl+Z" disabled={!canUndo} onClick={() => reverse("undo")} />
      <IconButton icon={Redo2} name="Redo" hint="Ctrl+Y" disabled={!canRedo} onClick={() => reverse("redo")} />
      <hr />
      <IconButton icon={Maximize} name="Whole image" hint="0" onClick={() => viewer.current?.fit()} />
    </div>
  );
}

function Slices() {
  const { file, page } = state.picture.value;
  const count = file.pictures.length;
  if (count < 2) return null;
  const marks = file.pictures.filter(({ id }) => state.labelled.value.has(id));
  return (
    <div class="floating slices">
      <Slider
        name="Slice"
        value={page}
        max={count - 1}
        step={1}
        shown={`${page + 1} / ${count}`}
        onInput={(to) => open(file.pictures[to]!.id)}
      />
      {marks.slice(0, 8).map((one) => (
        <button key={one.id} title="This slice has labels" aria-pressed={one.page === page} onClick={() => open(one.id)}>
          {one.page + 1}
        </button>
      ))}
    </div>
  );
}

export function ViewBar() {
  return (
    <div class="bottom">
      <Slices />
      <div class="floating">
        {entries(OVERLAYS).map(([overlay, { key, name }]) => (
          <button
            key={overlay}
            title={`${overlay === "probability" ? "Probability of the chosen class" : name} (${key})`}
            aria-pressed={state.overlay.value === overlay}
            onClick={() => (state.overlay.value = overlay)}
          >
            {name}
          </button>
        ))}
        <Slider name="Opacity" value={state.overlayOpacity.value} onInput={(to) => (state.overlayOpacity.value = to)} />
      </div>
    </div>
  );
}
