/** Keeps a double click or a double tap from doing something twice. */
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

export interface Submission<Args extends unknown[]> {
  /** Does nothing while an earlier call is still running. It never rejects: a failure becomes `error`. */
  submit(...args: Args): Promise<void>;
  busy: boolean;
  error: Error | undefined;
}

export function useSubmit<Args extends unknown[]>(run: (...args: Args) => unknown): Submission<Args> {
  // State changes only at the next render, which a second click can come before.
  const running = useRef(false);
  const [{ busy, error }, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  async function submit(...args: Args) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await run(...args);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: error as Error });
    } finally {
      running.current = false;
    }
  }
  return { submit, busy, error };
}

interface SubmitButtonProps {
  busy: boolean;
  kind?: "primary" | "danger" | undefined;
  children: ComponentChildren;
}

/** Ignores the second click of a double click, even when the first one's work has already ended. */
export const SubmitButton = ({ busy, kind = "primary", children }: SubmitButtonProps) => (
  <button
    type="submit"
    class={kind}
    aria-disabled={busy}
    onClick={(event) => (busy || event.detail > 1) && event.preventDefault()}
  >
    {children}
  </button>
);
