import { useSignal } from "@preact/signals";
import { RotateCcw } from "lucide-preact";
import { complain } from "../actions";
import { call, type Step, type Weight } from "../api";
import * as state from "../state";
import { IconButton, Slider } from "./controls";

const amend = (change: Parameters<typeof call<"amend">>[1]) => call("amend", change).catch(complain);
const title = (name: string) => name.split(/[\\/]/).at(-1);

function WeightSlider({ step, weight }: { step: string; weight: Weight }) {
  const dragged = useSignal<number | null>(null);
  const set = dragged.value ?? weight.fixed;
  const reach = 5 * Math.max(Math.abs(weight.start), 1);
  const change = async (value?: number) => {
    await amend({ step, parameter: weight.name, value });
    if (value === undefined) dragged.value = null;
  };
  return (
    <div class="weight" title={weight.doc}>
      <Slider
        name={weight.name}
        value={set ?? weight.start}
        min={weight.min ?? -reach}
        max={weight.max ?? Math.max(reach, weight.fixed ?? 0)}
        step={0.05}
        shown={set?.toFixed(2) ?? "auto"}
        onInput={(to) => (dragged.value = to)}
        onRelease={change}
      />
      <IconButton icon={RotateCcw} name={`Reset ${weight.name}`} disabled={weight.fixed === null} onClick={() => change()} />
    </div>
  );
}

function StepRow({ step }: { step: Step }) {
  return (
    <li>
      <p title={`${step.kind}: ${step.doc}`}>
        <span>
          {step.name}{" "}
          {step.optional && (
            <small title="It is left out unless it pays on whole masks, or you change a potential">optional</small>
          )}
        </span>
        {step.kind === "potential" ? (
          <select
            aria-label={`Stage of ${step.name}`}
            value={step.use}
            onChange={(event) => amend({ step: step.name, use: event.currentTarget.value })}
          >
            {state.pipeline.value.potentials?.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        ) : (
          <code>{step.use}</code>
        )}
      </p>
      {step.weights?.map((weight) => (
        <WeightSlider key={`${step.use} ${weight.name}`} step={step.name} weight={weight} />
      ))}
    </li>
  );
}

export function Pipeline() {
  const { name, offered, steps, canSmooth, changed } = state.pipeline.value;
  return (
    <details>
      <summary>
        Pipeline <small>{changed ? `${title(name)}, changed` : title(name)}</small>
      </summary>
      <select
        class="wide"
        aria-label="Pipeline"
        value={name}
        onChange={(event) => amend({ pipeline: event.currentTarget.value })}
      >
        {offered?.map((one) => (
          <option key={one} value={one}>
            {title(one)}
          </option>
        ))}
      </select>
      <ol class="steps" key={name}>
        {steps?.map((step) => (
          <StepRow key={step.name} step={step} />
        ))}
      </ol>
      {canSmooth && (
        <button class="wide" onClick={() => amend({ smooth: true })}>
          Add a random field
        </button>
      )}
      {changed && (
        <button class="wide" onClick={() => amend({ pipeline: name })}>
          Undo all changes
        </button>
      )}
    </details>
  );
}
