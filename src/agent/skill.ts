import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Caller } from "./caller.js";
import type { EffectClass } from "./effect.js";
import type { AtMostOnceTask, ReadTask, Rejection, RequestContext, ResumableTask } from "./task.js";

interface SkillSettings {
  /** Shown on the card. Other agents choose a skill by it. */
  description: string;
  /** The display name on the card. Defaults to the skill's id. */
  name?: string;
  /** Keywords on the card. Defaults to the skill's id. */
  tags?: readonly string[];
  examples?: readonly string[];
  /** A caller needs all of these to use the skill, and to read its tasks later. */
  scopes?: readonly string[];
  /** The peers that `task.delegate` may call. None may have a higher effect class than the skill. */
  peers?: readonly string[];
  /** The MCP tools that `task.tool` may call, each as `server.tool`. None may have a higher effect class than the skill. */
  tools?: readonly string[];
  /** Lets the owner send messages to a task while it works. The handler reads them with `task.inbox`. */
  inbox?: boolean;
  /** Lets callers without a credential use the skill. They all share one quota. */
  anonymous?: boolean;
  /** Lists the skill only on the extended card, for callers who may use it. True by default if `destructive`. */
  private?: boolean;
  /** Media types, which may have `*` wildcards. Both lists default to `text/plain` and `application/json`. */
  inputModes?: readonly string[];
  outputModes?: readonly string[];
  /** Milliseconds that one run of the handler may take. Defaults to `deadlines.running`. */
  timeout?: number;
}

type Input<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : string;
type Returned<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferInput<Schema> | Rejection : unknown;

/** Accepts a literal that a `const` type parameter inferred as read-only where a schema's type is mutable. */
type Frozen<T> = T extends object ? T | { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

type TaskOf<Effect, Resumable> = Effect extends "read"
  ? ReadTask
  : Resumable extends true
    ? ResumableTask
    : AtMostOnceTask;

export interface SkillDefinition<Effect, Resumable, In, Out, Result> extends SkillSettings {
  /** The most dangerous change that the skill can make: `read`, `write`, `external_write` or `destructive`. */
  effect: Effect;
  /**
   * Set to true if the handler changes the outside world only through `task.effect`, `task.tool` and `task.delegate`.
   * It can then wait, and is replayed from the top after a restart. Otherwise a handler that writes runs at most once.
   */
  resumable?: Resumable;
  /** Whether a repeated `messageId` returns the first result. True by default. Only a `read` skill may turn it off. */
  deduplicate?: Effect extends "read" ? boolean : true;
  /** A Standard Schema, such as a zod schema, for the message's data. Without one, the input is the message's text. */
  input?: In;
  /** A Standard Schema that validates the handler's result. */
  output?: Out;
  /** Decides whether this caller may send this input. Runs after the scope and schema checks. Only `true` allows it. */
  authorize?(input: Input<In>, caller: Caller): boolean | Promise<boolean>;
  /** The handler, which runs as a stored task. Its return value becomes the artifact `result`. */
  run?(input: Input<In>, task: TaskOf<Effect, Resumable>): Result | Promise<Result>;
  /** For `read` skills, instead of `run`: answers directly with a Message, without creating a task. */
  reply?: Effect extends "read" ? (input: Input<In>, request: RequestContext) => Result | Promise<Result> : never;
}

/** A skill with its types erased, ready for `agent()`. */
export interface Skill extends SkillSettings {
  effect: EffectClass;
  resumable?: boolean;
  deduplicate?: boolean;
  input?: StandardSchemaV1;
  output?: StandardSchemaV1;
  authorize?(input: unknown, caller: Caller): boolean | Promise<boolean>;
  run?(input: unknown, task: ResumableTask): unknown;
  reply?(input: unknown, request: RequestContext): unknown;
}

/** Defines a skill. `input` and `output` type the handler, and `effect` and `resumable` decide what `task` offers. */
export function skill<
  Effect extends EffectClass,
  Resumable extends boolean = false,
  In extends StandardSchemaV1 | undefined = undefined,
  Out extends StandardSchemaV1 | undefined = undefined,
  const Result extends Frozen<Returned<Out>> = Frozen<Returned<Out>>,
>(definition: SkillDefinition<Effect, Resumable, In, Out, Result>): Skill {
  return definition as unknown as Skill;
}
