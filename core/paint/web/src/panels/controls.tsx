import type { LucideIcon } from "lucide-preact";
import type { Progress } from "../api";

interface IconButtonProps {
  icon: LucideIcon;
  name: string;
  hint?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon: Icon, name, hint, pressed, disabled, onClick }: IconButtonProps) {
  const title = hint ? `${name} (${hint})` : name;
  return (
    <button class="icon" title={title} aria-label={name} aria-pressed={pressed} disabled={disabled} onClick={onClick}>
      <Icon size={18} />
    </button>
  );
}

interface SliderProps {
  name: string;
  value: number;
  min?: number;
  max?: number;
  step?: number;
  shown?: string;
  onInput: (value: number) => void;
  onRelease?: (value: number) => void;
}

export function Slider({ name, value, min = 0, max = 1, step = 0.01, shown, onInput, onRelease }: SliderProps) {
  return (
    <label class="slider">
      <span>{name}</span>
      <input
        type="range"
        min={min}
        max={max}
        step={step}
        value={value}
        onInput={(event) => onInput(event.currentTarget.valueAsNumber)}
        onChange={(event) => onRelease?.(event.currentTarget.valueAsNumber)}
      />
      <output>{shown ?? `${Math.round(100 * value)}%`}</output>
    </label>
  );
}

export function Bar({ of: { done, total } }: { of: Progress }) {
  return total > 0 ? <progress value={done} max={total} /> : <progress />;
}
