import { truncate } from "./layout.js";
import { escapeLine, isInteractive, paint } from "./text.js";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ERASE_LINE = "\r\u001b[K";

/** A progress line on standard error. It appears only on a terminal, and only after a short delay. */
export class Spinner {
  readonly #started = performance.now();
  #timer: NodeJS.Timeout | undefined;
  #label = "";
  #frame = 0;

  show(label: string): void {
    this.#label = escapeLine(label);
    if (isInteractive(process.stderr)) this.#timer ??= setInterval(() => this.#draw(), 120).unref();
  }

  /** Call this before printing anything else. */
  hide(): void {
    clearInterval(this.#timer);
    if (this.#frame > 0) process.stderr.write(ERASE_LINE);
    this.#timer = undefined;
    this.#frame = 0;
  }

  #draw(): void {
    const seconds = Math.floor((performance.now() - this.#started) / 1000);
    const line = `${FRAMES[this.#frame++ % FRAMES.length]} ${seconds}s ${this.#label}`;
    // Turn line wrapping off while drawing, because wide characters can overflow the line.
    const fitted = paint("dim", truncate(line, (process.stderr.columns || 80) - 1), process.stderr);
    process.stderr.write(`${ERASE_LINE}\u001b[?7l${fitted}\u001b[?7h`);
  }
}

export function withProgress<Result>(label: string, work: Promise<Result>): Promise<Result> {
  const spinner = new Spinner();
  spinner.show(label);
  return work.finally(() => spinner.hide());
}
