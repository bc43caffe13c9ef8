/** Badges, times, links and other values that every page shows the same way. */
import type { ComponentChildren } from "preact";
import type { EffectClass, Outcome } from "#built/agent/effect.js";
import type { WaitKind } from "#built/engine/machine/wait-kinds.js";
import type { TaskState } from "../../../src/protocol/types.js";
import { dateTime, relative, sentence, shortId } from "../format.js";
import { may, useMe } from "../me.js";
import { href } from "../router.js";
import { Text } from "./text.js";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";

export const Badge = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

export const STATE_TONES: Record<TaskState, Tone> = {
  TASK_STATE_SUBMITTED: "busy",
  TASK_STATE_WORKING: "busy",
  TASK_STATE_INPUT_REQUIRED: "warn",
  TASK_STATE_AUTH_REQUIRED: "warn",
  TASK_STATE_COMPLETED: "good",
  TASK_STATE_FAILED: "bad",
  TASK_STATE_CANCELED: "plain",
  TASK_STATE_REJECTED: "plain",
};

export const stateName = (state: TaskState): string => sentence(state.replace("TASK_STATE_", ""));

const outcomeName = (outcome: Outcome): string => (outcome === "unknown" ? "Outcome unknown" : sentence(outcome));

/** The badge for a kind of wait, where it says more than the name of the task's state does. */
const WAIT_BADGES: Record<WaitKind, { state: TaskState; name: string } | undefined> = {
  approval: { state: "TASK_STATE_AUTH_REQUIRED", name: "Needs approval" },
  answer: undefined,
  credential: undefined,
  time: undefined,
};

/** Shows a task's pause, outcome or kind of wait if it has one, since each is more specific than its state. */
export function TaskBadge({
  state,
  outcome,
  waits,
  paused,
  uncompensated,
}: {
  state: TaskState;
  outcome?: Outcome | undefined;
  waits?: { kind: WaitKind }[];
  paused?: { reason: string } | undefined;
  uncompensated?: true | undefined;
}) {
  if (paused) return <Badge tone="bad">Paused: {paused.reason}</Badge>;
  if (outcome && uncompensated) return <Badge tone="bad">{outcomeName(outcome)}, compensation owed</Badge>;
  const awaited = waits?.map(({ kind }) => WAIT_BADGES[kind]).find((badge) => badge?.state === state);
  const name = outcome ? outcomeName(outcome) : (awaited?.name ?? stateName(state));
  return <Badge tone={outcome === "unknown" ? "bad" : STATE_TONES[state]}>{name}</Badge>;
}

export const EffectTag = ({ effect }: { effect: EffectClass }) => (
  <span class={effect === "destructive" ? "tag bad" : "tag"}>{effect}</span>
);

export const Tags = ({ names }: { names: readonly string[] }) =>
  names.length === 0 ? (
    <None />
  ) : (
    <span class="tags">
      {names.map((name) => (
        <span key={name} class="tag">
          <Text>{name}</Text>
        </span>
      ))}
    </span>
  );

export const None = () => <span class="muted">—</span>;

export const Time = ({ at }: { at: string | number | undefined }) =>
  at === undefined ? (
    <None />
  ) : (
    <time dateTime={new Date(at).toISOString()} title={dateTime(at)}>
      {relative(at)}
    </time>
  );

export function TaskLink({ id }: { id: string | undefined }) {
  const viewer = may(useMe(), "view", "admin");
  if (!id) return <None />;
  if (!viewer) return <code title={id}>{shortId(id)}</code>;
  return (
    <a class="id" href={href(`tasks/${encodeURIComponent(id)}`)} title={id}>
      {shortId(id)}
    </a>
  );
}

export const Who = ({ agent, user }: { agent: string; user?: string | undefined }) => (
  <span>
    <Text>{agent}</Text>
    {user !== undefined && (
      <>
        <span class="muted"> for </span>
        <Text>{user}</Text>
      </>
    )}
  </span>
);

/** Named values. One that is `undefined` or `false` is left out. */
export const Facts = ({ of }: { of: Record<string, ComponentChildren> }) => (
  <dl class="facts">
    {Object.entries(of).map(
      ([name, value]) =>
        value !== undefined &&
        value !== false && (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ),
    )}
  </dl>
);
