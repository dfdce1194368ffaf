import { Crosshair } from "lucide-preact";
import { suggest } from "../actions";
import * as state from "../state";

function Score({ scores }: { scores: number[] }) {
  const points = scores.map((score, i) => `${(100 * i) / (scores.length - 1)},${100 - score}`).join(" ");
  return (
    <div
      class="score"
      title="The sketch's mean IoU on strokes that it did not train on. It needs two strokes of each class. Corrections lie on hard places, so they lower it at first."
    >
      <p>
        <b>{scores.at(-1)?.toFixed(0) ?? "–"}</b>
        <small>{scores.length > 0 ? "held-out IoU" : "No held-out score yet"}</small>
      </p>
      {scores.length > 1 && (
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="The score over time">
          <polygon points={`0,100 ${points} 100,100`} />
          <polyline points={points} />
        </svg>
      )}
    </div>
  );
}

function activity() {
  const { model, learning, training, problem } = state.status.value;
  if (learning === "sketch") return "Learning from the labels";
  if (learning && !problem) return training.task ? `Training ${learning}: ${training.task}` : `Training ${learning}`;
  if (model && state.answered.value !== model.id) return "Labelling the view";
  return "";
}

export function Model() {
  const { model, scores, problem } = state.status.value;
  const doing = state.connected.value && activity();
  return (
    <section>
      <h2>
        Model{" "}
        {model && (
          <span class="badge" title="The pipeline whose labels you see">
            {model.pipeline}
          </span>
        )}
      </h2>
      <p class="activity" role="status">
        {doing ? <i class="spinner" /> : <i class={model && !problem ? "dot on" : "dot"} />}
        <span>{doing || (problem ? "Stopped by a mistake" : model ? "Up to date" : "Waiting for strokes of two classes")}</span>
      </p>
      {model && <Score scores={scores ?? []} />}
      <button class="wide" disabled={!model || state.searching.value} onClick={suggest}>
        {state.searching.value ? <i class="spinner" /> : <Crosshair size={15} />} Where to paint next <kbd>N</kbd>
      </button>
    </section>
  );
}
