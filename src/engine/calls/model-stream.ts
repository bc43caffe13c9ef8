/** Reads the parts of a model's stream, as the AI SDK's `fullStream` has them. A stream that ends early is an error. */

interface ModelPart {
  type: string;
  text?: unknown;
  error?: unknown;
  finishReason?: unknown;
}

/** The parts that hold none of the answer's text. */
const OTHER_PARTS = /^(start|raw|source|file|custom|(start|finish)-step|text-(start|end)|reasoning(-.+)?|tool-.+)$/;

/** The reasons with which a model ends an answer of its own accord, or at the length that its caller allowed. */
export const FINISHED_REASONS = ["stop", "tool-calls", "length"];

export class ModelStream {
  /** Whether it has a `start` part and no `finish` yet. Parts that a handler has picked out have neither. */
  private open = false;

  constructor(private readonly authoringError: (advice: string) => Error) {}

  /** Returns the text in a part, and throws for a part that ends the answer early. */
  read(part: ModelPart): string {
    const { type, text, error, finishReason } = Object(part) as Partial<ModelPart>;
    if (type === "text-delta" && typeof text === "string") return text;
    if (type === "error") throw error instanceof Error ? error : new Error("The model failed", { cause: error });
    if (type === "abort") throw new Error("The model's stream was aborted");
    if (type === "start" || type === "finish") this.open = type === "start";
    if (type === "finish") {
      if (finishReason === undefined || FINISHED_REASONS.includes(finishReason as string)) return "";
      throw new Error(`The model's stream ended early, with the finish reason ${JSON.stringify(finishReason)}`);
    }
    if (OTHER_PARTS.test(type ?? "")) return "";
    const what =
      typeof type === "string"
        ? `a "${type.slice(0, 60)}" part that it cannot read`
        : "something that is neither text nor a model's part";
    throw this.authoringError(`was given ${what}. Give it strings, or the fullStream of the AI SDK's streamText`);
  }

  end(): void {
    if (this.open) throw new Error("The model's stream ended without its finish part");
  }
}
