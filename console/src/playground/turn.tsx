import type { Artifact, Part } from "../../../src/protocol/types.js";
import { href } from "../router.js";
import { Problem } from "../ui/page.js";
import { useSubmit } from "../ui/submit.js";
import { Json, Parts, Text } from "../ui/text.js";
import { TaskBadge, TaskLink } from "../ui/values.js";
import { isOpen } from "./conversation.js";
import { Markdown } from "./markdown.js";
import type { Turn } from "./transcript.js";

const TOOL_LABELS = new Map([
  ["tool-call", "Called"],
  ["tool-result", "Result of"],
  ["tool-error", "Error from"],
]);

const AgentParts = ({ parts }: { parts: Part[] }) => (
  <div class="from-agent">
    {parts.map((part, index) =>
      part.text === undefined ? <Parts key={index} parts={[part]} /> : <Markdown key={index} text={part.text} />,
    )}
  </div>
);

/** A model's tool calls and their results are folded. */
function ArtifactView({ artifact: { parts } }: { artifact: Artifact }) {
  const { type, toolName, input, output, errorText } = Object(parts[0]?.data);
  const label = TOOL_LABELS.get(type);
  if (!label || parts.length > 1) return <AgentParts parts={parts} />;
  return (
    <details class="tool">
      <summary>
        {label} <Text>{String(toolName)}</Text>
      </summary>
      <Json value={input ?? output ?? errorText ?? null} />
    </details>
  );
}

export function TurnView({ turn, cancel }: { turn: Turn; cancel(): Promise<void> }) {
  const { entries, status, taskId } = turn;
  const canceling = useSubmit(cancel);
  const { approval } = turn.waitingFor;
  const progress = status?.state === "TASK_STATE_WORKING" ? status.message?.parts[0]?.text : undefined;
  return (
    <div class="turn">
      {[...entries].map(([key, { message, artifact }]) => {
        if (artifact) return <ArtifactView key={key} artifact={artifact} />;
        if (message.role !== "ROLE_USER") return <AgentParts key={key} parts={message.parts} />;
        return (
          <div key={key} class="from-you">
            <Parts parts={message.parts} />
          </div>
        );
      })}
      {status && taskId && (
        <div class="actions">
          <TaskBadge state={status.state} />
          <TaskLink id={taskId} />
          {progress && (
            <span class="muted">
              <Text>{progress}</Text>
            </span>
          )}
          {isOpen(turn) && typeof approval?.id === "string" && (
            <a class="button primary" href={href(`approvals/${encodeURIComponent(approval.id)}`)}>
              Review the approval
            </a>
          )}
          {isOpen(turn) && (
            <button type="button" onClick={() => canceling.submit()}>
              Cancel
            </button>
          )}
        </div>
      )}
      <Problem error={canceling.error} />
    </div>
  );
}
