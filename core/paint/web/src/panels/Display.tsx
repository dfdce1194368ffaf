import * as state from "../state";
import { Slider } from "./controls";

const CHANNELS = ["Red", "Green", "Blue"];

function BandChoice({ name, band, onChange }: { name: string; band: number; onChange: (band: number) => void }) {
  return (
    <label>
      {name}
      <select value={band} onChange={(event) => onChange(Number(event.currentTarget.value))}>
        {Array.from({ length: state.picture.value.bands }, (_, i) => (
          <option key={i} value={i}>
            band {i + 1}
          </option>
        ))}
      </select>
    </label>
  );
}

function Bands() {
  const bands = state.bands.value;
  const isGrey = bands.every((band) => band === bands[0]);
  const choose = (to: number[] | null) => (state.look.value = { ...state.look.value, bands: to });
  return (
    <>
      <div class="bands">
        {isGrey ? (
          <BandChoice name="Grey" band={bands[0]!} onChange={(band) => choose([band, band, band])} />
        ) : (
          CHANNELS.map((name, i) => (
            <BandChoice key={name} name={name} band={bands[i]!} onChange={(band) => choose(bands.with(i, band))} />
          ))
        )}
      </div>
      <button class="wide" onClick={() => choose(isGrey ? null : [0, 0, 0])}>
        {isGrey ? "Show in colour" : "Show one band"}
      </button>
    </>
  );
}

export function Display() {
  const look = state.look.value;
  const LEAST_GAP = 0.01;
  return (
    <details>
      <summary>Display</summary>
      <Slider name="Strokes" value={state.strokeOpacity.value} onInput={(to) => (state.strokeOpacity.value = to)} />
      <Slider
        name="Black"
        value={look.black}
        min={-0.5}
        onInput={(black) => (state.look.value = { ...look, black, white: Math.max(look.white, black + LEAST_GAP) })}
      />
      <Slider
        name="White"
        value={look.white}
        max={3}
        onInput={(white) => (state.look.value = { ...look, white, black: Math.min(look.black, white - LEAST_GAP) })}
      />
      {state.picture.value.bands > 1 && <Bands />}
      <button class="wide" disabled={look === state.PLAIN_LOOK} onClick={() => (state.look.value = state.PLAIN_LOOK)}>
        Reset the contrast and bands
      </button>
    </details>
  );
}
