import { useSignal } from "@preact/signals";
import { Check, X } from "lucide-preact";
import * as state from "../state";
import { IconButton } from "./controls";

/** The first three steps. It stays until the user has corrected the model once. */
export function Guide() {
  const isNew = useSignal(state.labelled.peek().size === 0);
  const firstAnswer = useSignal(Infinity);
  const model = state.model.value;
  if (model) firstAnswer.value = Math.min(firstAnswer.peek(), model.revision);
  if (!isNew.value || state.revision.value > firstAnswer.value) return null;
  const reached = model ? 2 : state.labelled.value.size > 0 ? 1 : 0;
  const steps = [
    ["Paint one class", "Draw a short stroke on the image."],
    ["Paint another", "Choose the second class below, and draw on it. The model then labels the rest."],
    ["Correct the model", "Paint where it is wrong. It learns from each stroke."],
  ];
  return (
    <section class="guide">
      <h2>
        Three steps to a model <IconButton icon={X} name="Close the guide" onClick={() => (isNew.value = false)} />
      </h2>
      <ol>
        {steps.map(([name, how], i) => (
          <li key={name} class={i < reached ? "done" : i === reached ? "now" : ""}>
            <i>{i < reached ? <Check size={13} /> : i + 1}</i>
            <p>
              <b>{name}</b>
              {how}
            </p>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Notice({ text, kind, onClose }: { text: string; kind: string; onClose?: () => void }) {
  return (
    <div class={`floating notice ${kind}`} role="alert">
      <p>{text}</p>
      {onClose && <IconButton icon={X} name="Close" onClick={onClose} />}
    </div>
  );
}

export function Notices() {
  const notes = useSignal(state.folder.peek().notes?.join("\n"));
  const { problem } = state.status.value;
  const lost =
    "potts paint cannot be reached, so new strokes are not saved. If it has stopped, start it again and open its new address.";
  return (
    <div class="notices">
      {!state.connected.value && <Notice kind="bad" text={lost} />}
      {problem && <Notice kind="bad code" text={problem} />}
      {state.message.value && <Notice kind="bad" text={state.message.value} onClose={() => (state.message.value = "")} />}
      {notes.value && <Notice kind="" text={notes.value} onClose={() => (notes.value = "")} />}
    </div>
  );
}
