import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Caller } from "./caller.js";
import type { EffectClass } from "./effect.js";
import type { AtMostOnceTask, ReadTask, Rejection, RequestContext, ResumableTask } from "./task.js";

interface SkillSettings {
  description: string;
  /** Shown on the card. Defaults to the skill's id. */
  name?: string;
  /** Defaults to the skill's id. */
  tags?: readonly string[];
  examples?: readonly string[];
  /** A caller needs all of these to use the skill, and to read its tasks later. */
  scopes?: readonly string[];
  /** The peers that `task.delegate` may reach. None may have a higher effect class than the skill. */
  peers?: readonly string[];
  /** The MCP tools that `task.tool` may call, each as `server.tool`. None may have a higher effect class than the skill. */
  tools?: readonly string[];
  /** Opens the skill to callers who bring no credential. They share one quota. */
  anonymous?: boolean;
  /** Shows the skill only in the extended card, to callers who may use it. The default for a `destructive` skill. */
  private?: boolean;
  /** Media types, with `*` wildcards. Both default to `text/plain` and `application/json`. */
  inputModes?: readonly string[];
  outputModes?: readonly string[];
  /** Milliseconds that one run of the handler may take. Defaults to `deadlines.running`. */
  timeout?: number;
}

type Input<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : string;
type Returned<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferInput<Schema> | Rejection : unknown;

/** Lets a literal that `const` inferred as read-only stand for a schema's mutable type. */
type Frozen<T> = T extends object ? T | { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

type TaskOf<Effect, Resumable> = Effect extends "read"
  ? ReadTask
  : Resumable extends true
    ? ResumableTask
    : AtMostOnceTask;

export interface SkillDefinition<Effect, Resumable, In, Out, Result> extends SkillSettings {
  /** The most that the skill can do to the outside world. */
  effect: Effect;
  /** The handler changes the outside world only through `task.effect`, so it may be run again from the top. */
  resumable?: Resumable;
  /** Whether a repeated `messageId` gives the first answer again. Only a `read` skill may turn this off. */
  deduplicate?: Effect extends "read" ? boolean : true;
  input?: In;
  output?: Out;
  /** Decides on the data, after scopes and the input schema. Only `true` lets the request in. */
  authorize?(input: Input<In>, caller: Caller): boolean | Promise<boolean>;
  /** Does the work as a task. What it returns becomes the artifact `result`. */
  run?(input: Input<In>, task: TaskOf<Effect, Resumable>): Result | Promise<Result>;
  /** Answers with a Message and makes no task. For `read` skills, in place of `run`. */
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

/** Defines a skill. Types flow from `input` and `output` to the handler, and from `effect` and `resumable` to `task`. */
export function skill<
  Effect extends EffectClass,
  Resumable extends boolean = false,
  In extends StandardSchemaV1 | undefined = undefined,
  Out extends StandardSchemaV1 | undefined = undefined,
  const Result extends Frozen<Returned<Out>> = Frozen<Returned<Out>>,
>(definition: SkillDefinition<Effect, Resumable, In, Out, Result>): Skill {
  return definition as unknown as Skill;
}
