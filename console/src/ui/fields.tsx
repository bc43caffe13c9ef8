import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { refine } from "../router.js";

export const Field = ({
  label,
  hint,
  children,
}: {
  label: ComponentChildren;
  hint?: ComponentChildren;
  children: ComponentChildren;
}) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
  <label class="field">
    <span>{label}</span>
    {children}
    {hint && <small>{hint}</small>}
  </label>
);

interface FilterProps {
  /** The parameter of the page's URL that holds it. */
  name: string;
  label: string;
  value: string | undefined;
}

export const Options = ({ of }: { of: Record<string, string> }) => (
  <>
    {Object.entries(of).map(([value, text]) => (
      <option key={value} value={value}>
        {text}
      </option>
    ))}
  </>
);

export const Choice = ({ name, label, value = "", options }: FilterProps & { options: Record<string, string> }) => (
  <select aria-label={label} value={value} onChange={({ currentTarget }) => refine({ [name]: currentTarget.value })}>
    <Options of={options} />
  </select>
);

/** A date in the user's time zone, as `2030-01-31`. */
export const DateFilter = ({ name, label, value = "" }: FilterProps) => (
  <label class="date">
    <span class="muted">{label}</span>
    <input type="date" value={value} onChange={({ currentTarget }) => refine({ [name]: currentTarget.value })} />
  </label>
);

const PAUSE_MS = 250;

export function Search({ name, label, value = "" }: FilterProps) {
  const [typed, setTyped] = useState(value);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(value);
  }, [value]);
  useEffect(() => {
    if (typed.trim() === value) return;
    const timer = setTimeout(() => refine({ [name]: typed.trim() }), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
    />
  );
}
