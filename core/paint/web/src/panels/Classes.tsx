import { useSignal } from "@preact/signals";
import { Pencil, Plus, Trash2 } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { addClass, chooseClass, complain } from "../actions";
import { call, type Class } from "../api";
import * as state from "../state";
import { IconButton, Slider } from "./controls";

function NameField({ name, onDone }: { name: string; onDone: (name: string) => void }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.select(), []);
  return (
    <input
      ref={field}
      type="text"
      aria-label="Name of the class"
      defaultValue={name}
      onBlur={(event) => onDone(event.currentTarget.value)}
      onKeyDown={(event) => {
        if (event.key === "Escape") event.currentTarget.value = name;
        if (event.key === "Escape" || event.key === "Enter") event.currentTarget.blur();
      }}
    />
  );
}

function Row({ one, place }: { one: Class; place: number }) {
  const isRenaming = useSignal(false);
  const change = (to: Partial<Class>) => call("change-class", { ...one, ...to }).catch(complain);
  const rename = (name: string) => {
    isRenaming.value = false;
    if (name !== one.name) change({ name });
  };
  const remove = () => {
    if (confirm(`Remove the class “${one.name}”? Its strokes will no longer count.`)) call("remove-class", one).catch(complain);
  };
  return (
    <li class={state.chosenClass.value.value === one.value ? "chosen" : ""}>
      <input
        type="color"
        aria-label={`Colour of ${one.name}`}
        value={one.colour}
        onChange={(event) => change({ colour: event.currentTarget.value })}
      />
      {isRenaming.value ? (
        <NameField name={one.name} onDone={rename} />
      ) : (
        <button class="name" onClick={() => chooseClass(one.value)} onDblClick={() => (isRenaming.value = !one.given)}>
          {one.name}
        </button>
      )}
      {!one.given && <IconButton icon={Pencil} name={`Rename ${one.name}`} onClick={() => (isRenaming.value = true)} />}
      {!one.given && state.classes.value.length > 2 && <IconButton icon={Trash2} name={`Remove ${one.name}`} onClick={remove} />}
      {place < 9 && <kbd>{place + 1}</kbd>}
    </li>
  );
}

export function Classes() {
  return (
    <section>
      <h2>
        Classes <IconButton icon={Plus} name="Add a class" hint="C" onClick={addClass} />
      </h2>
      <ul class="classes">
        {state.classes.value.map((one, place) => (
          <Row key={one.value} one={one} place={place} />
        ))}
      </ul>
      <Slider
        name="Brush"
        value={Math.log2(state.brushSize.value)}
        max={Math.log2(state.LARGEST_BRUSH)}
        shown={`${state.brushSize.value} px`}
        onInput={(to) => (state.brushSize.value = Math.round(2 ** to))}
      />
    </section>
  );
}
