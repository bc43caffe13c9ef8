import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { TaskSummary } from "#built/admin/task-summary.js";
import type { TimelineCall, TimelineItem } from "#built/admin/timeline/item.js";
import type { Evidence } from "#built/agent/effect.js";
import { dateTime, duration, number, plural } from "../format.js";
import { ErrorText } from "../ui/error-text.js";
import { Icon, type IconName } from "../ui/icon.js";
import { Json, Parts, Text } from "../ui/text.js";
import { STATE_TONES, stateName, type Tone, Who } from "../ui/values.js";

interface Row {
  icon: IconName;
  tone?: Tone;
  title: string;
  name?: string | undefined;
  note?: ComponentChildren;
}

const CALLS: Record<TimelineCall, [title: string, icon: IconName]> = {
  step: ["Step", "step"],
  inbox: ["Read messages", "message"],
  sleep: ["Slept", "time"],
  callback: ["Callback", "webhooks"],
  credential: ["Credential given", "keys"],
  approval: ["Approved", "approvals"],
  tool: ["Tool", "step"],
  race: ["Race decided", "step"],
  fetch: ["Request", "step"],
  spend: ["Spent", "step"],
  backoff: ["Trying again", "time"],
};

const EFFECTS: Record<Evidence["status"], [string, Tone]> = {
  started: ["Effect began", "busy"],
  happened: ["Effect happened", "good"],
  not_happened: ["Effect did not happen", "plain"],
  unknown: ["Effect unknown", "bad"],
};

const COMPENSATIONS: Partial<Record<NonNullable<Evidence["compensation"]>, [string, Tone]>> = {
  started: ["Compensation began", "busy"],
  done: ["Compensated", "good"],
  failed: ["Compensation failed", "bad"],
  not_run: ["Compensation did not run", "bad"],
  unknown: ["Compensation unknown", "bad"],
};

/** By the action's name in the audit log. */
const DECISIONS: Record<string, [string, Tone]> = {
  "approval.approve": ["Approved", "good"],
  "approval.vote": ["Voted to approve", "good"],
  "approval.deny": ["Denied", "bad"],
  "a2a.task.cancel": ["Cancel requested", "plain"],
  "task.cancel": ["Cancel requested", "plain"],
  "task.settle": ["Finding recorded", "plain"],
  "task.resume": ["Resumed", "plain"],
  "task.abandon": ["Abandoned", "plain"],
  "task.compensated": ["Compensated by hand", "good"],
  "task.retry": ["Retried", "plain"],
};

const DELEGATIONS = {
  started: ["Delegated", "busy"],
  answered: ["Peer answered", "good"],
  failed: ["Delegation failed", "bad"],
} as const;

function rowOf(happening: TimelineItem): Row {
  switch (happening.kind) {
    case "message":
      return { icon: "message", title: "Message from the caller" };
    case "status": {
      const { state, paused, approval } = happening;
      if (paused) return { icon: "status", tone: "bad", title: "Paused", note: paused };
      return {
        icon: "status",
        tone: STATE_TONES[state],
        title: approval ? "Needs approval" : stateName(state),
      };
    }
    case "artifact":
      return {
        icon: "artifact",
        title: "Artifact",
        name: happening.name,
        note: happening.chunks > 1 && plural(happening.chunks, "chunk"),
      };
    case "effect": {
      const { name, status, compensation = "pending", key } = happening;
      const [title, tone] = COMPENSATIONS[compensation] ?? EFFECTS[status];
      return { icon: "effect", tone, title, name, note: status === "started" && key && `key ${key}` };
    }
    case "delegation": {
      const { name, peer, status } = happening;
      const [title, tone] = DELEGATIONS[status];
      return { icon: "peers", tone, title, name, note: `peer ${peer}` };
    }
    case "call": {
      const { call, name, failed } = happening;
      const [title, icon] = CALLS[call];
      return failed ? { icon: "attention", tone: "bad", title: `${title} failed`, name } : { icon, title, name };
    }
    case "failure": {
      const { summary, ends, call } = happening;
      if (!ends) return { icon: "attention", tone: "bad", title: "Error:", note: <Text>{summary}</Text> };
      return { icon: "attention", tone: "bad", title: call ? "Error in" : "Error in the handler", name: call };
    }
    case "decision": {
      const { action, by, effect, edited } = happening;
      const [title, tone] = DECISIONS[action] ?? [action, "plain"];
      const note = <>by {by ? <Who {...by} /> : "someone whose name was erased"}</>;
      return {
        icon: tone === "bad" ? "controls" : "approvals",
        tone,
        title: edited ? `${title} with edits` : title,
        name: effect,
        note,
      };
    }
    case "gap":
      return {
        icon: "status",
        title: "Too much to show",
        note: `${number(happening.omitted)} ${happening.of} left out`,
      };
    case "settlement":
      return {
        icon: "approvals",
        title: `Settled: the effect ${happening.happened ? "happened" : "did not happen"}`,
        note: <Text>{happening.note}</Text>,
      };
  }
}

/** The rows shown at each end of a long timeline, and how many more each request adds. */
const ROWS = { atEnds: 100, more: 500 };

interface TimelineProps {
  task: TaskSummary;
  happenings: TimelineItem[];
  showPayloads(): void;
}

/** Each bar is the time between a happening and the one before it, placed within the task's life. */
export function Timeline({ task, happenings, showPayloads }: TimelineProps) {
  const [head, setHead] = useState(ROWS.atEnds);
  const tail = Math.max(head, happenings.length - ROWS.atEnds);
  const start = Date.parse(task.createdAt);
  const ends = happenings.map(
    (happening) => Date.parse(happening.kind === "artifact" ? happening.until : happening.at) - start,
  );
  const life = ends.reduce((latest, end) => Math.max(latest, end), 1);
  const share = (ms: number) => `${(Math.max(ms, 0) / life) * 100}%`;

  function row(happening: TimelineItem, index: number) {
    const { icon, tone = "plain", title, name, note } = rowOf(happening);
    const { at, parts, value, args, error } = happening;
    const offset = Date.parse(at) - start;
    const from = Math.min(ends[index - 1] ?? 0, offset);
    return (
      <li key={index} class={tone}>
        <span class="node">
          <Icon name={icon} />
        </span>
        <div class="what">
          <strong>{title}</strong>{" "}
          {name && (
            <code>
              <Text>{name}</Text>
            </code>
          )}{" "}
          {note && <small>{note}</small>}
        </div>
        <span class="track">
          <i style={{ left: `min(${share(from)}, 100% - 3px)`, width: share((ends[index] ?? 0) - from) }} />
        </span>
        <time dateTime={at} title={dateTime(at)}>
          +{duration(offset)}
        </time>
        {happening.kind === "failure" && (
          <div class="payload">
            {happening.errorId && <small>Error id {happening.errorId}</small>}
            {error ? (
              <ErrorText error={error} />
            ) : (
              <div>
                <button type="button" onClick={showPayloads}>
                  Show error
                </button>
              </div>
            )}
          </div>
        )}
        {args !== undefined && (
          <div class="payload">
            <small>Arguments</small>
            <Json value={args} />
          </div>
        )}
        {(parts || value !== undefined) && (
          <div class="payload">{parts ? <Parts parts={parts} /> : <Json value={value} />}</div>
        )}
      </li>
    );
  }

  return (
    <ol class="timeline">
      {happenings.slice(0, head).map(row)}
      {tail > head && (
        <li class="plain">
          <div class="payload">
            <button type="button" onClick={() => setHead(head + ROWS.more)}>
              Show more of the {plural(tail - head, "item")} in between
            </button>
          </div>
        </li>
      )}
      {happenings.slice(tail).map((happening, index) => row(happening, tail + index))}
    </ol>
  );
}
