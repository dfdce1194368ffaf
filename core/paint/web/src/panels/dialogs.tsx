import { useSignal } from "@preact/signals";
import { Copy, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { complain } from "../actions";
import { call, type Job } from "../api";
import { SHORTCUTS } from "../keys";
import * as state from "../state";
import { Bar, IconButton } from "./controls";

const close = () => (state.dialog.value = null);

function Dialog({ title, children }: { title: string; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={close}>
      <h2>
        {title} <IconButton icon={X} name="Close" onClick={close} />
      </h2>
      {children}
    </dialog>
  );
}

function Keys() {
  return (
    <Dialog title="Keys">
      <div class="keys">
        {Object.entries(SHORTCUTS).map(([group, shortcuts]) => (
          <div key={group}>
            <h3>{group}</h3>
            {shortcuts.map(({ name, keys, shown }) => (
              <p key={name}>
                <span>{name}</span>
                {(shown ?? Object.keys(keys)).map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </p>
            ))}
          </div>
        ))}
      </div>
    </Dialog>
  );
}

function Areas({ job: { classes, areas, objects } }: { job: Job }) {
  if (!classes || !areas || !objects) return null;
  const total = areas.reduce((sum, area) => sum + area, 0) || 1;
  return (
    <table>
      <tr>
        <th>Class</th>
        <th />
        <th>Share</th>
        <th>Pixels</th>
        <th title="Regions of pixels that touch at a side or a corner">Objects</th>
      </tr>
      {classes.map((name, label) => {
        const share = `${((100 * areas[label]!) / total).toFixed(1)}%`;
        const background = state.classes.value.find((one) => one.name === name)?.colour;
        return (
          <tr key={name}>
            <td>{name}</td>
            <td class="share">
              <i style={{ width: share, background }} />
            </td>
            <td>{share}</td>
            <td>{areas[label]!.toLocaleString("en")}</td>
            <td>{objects[label]!.toLocaleString("en")}</td>
          </tr>
        );
      })}
    </table>
  );
}

function Results() {
  const { job, training, labelling, learning } = state.status.value;
  const commands = useSignal("");
  useEffect(() => void call("commands", {}).then((lines) => (commands.value = lines.join("\n")), complain), []);
  const isRunning = !job || job.phase === "training" || job.phase === "labelling";
  const stop = () => call("stop", {}).then(close, complain);
  return (
    <Dialog title="Model and results">
      {isRunning ? (
        <div class="running">
          <p>{job?.phase === "labelling" ? "Labelling the images" : `Training ${learning}`}</p>
          <Bar of={job?.phase === "labelling" ? labelling : training} />
          <button onClick={stop}>Stop</button>
        </div>
      ) : (
        <>
          <p class={`report ${job.phase}`}>{[job.report, ...(job.notes ?? [])].join("\n")}</p>
          <Areas job={job} />
        </>
      )}
      <h3>
        The same, in a terminal
        <IconButton icon={Copy} name="Copy the commands" onClick={() => navigator.clipboard.writeText(commands.value)} />
      </h3>
      <pre>{commands}</pre>
    </Dialog>
  );
}

export function Dialogs() {
  return state.dialog.value === "keys" ? <Keys /> : state.dialog.value === "results" ? <Results /> : null;
}
