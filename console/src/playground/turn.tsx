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

const FoldedData = ({ title, value }: { title: string; value: unknown }) => (
  <details class="folded-data">
    <summary>
      <Text>{title}</Text>
    </summary>
    <Json value={value} />
  </details>
);

/** A model's tool calls are folded. So is other data in a turn that has text, which it would push out of view. */
function ArtifactView({ artifact: { name, parts }, besideText }: { artifact: Artifact; besideText: boolean }) {
  const data = parts.length === 1 ? parts[0]?.data : undefined;
  const { type, toolName, input, output, errorText } = Object(data);
  const label = TOOL_LABELS.get(type);
  if (label) return <FoldedData title={`${label} ${toolName}`} value={input ?? output ?? errorText ?? null} />;
  if (data !== undefined && besideText) return <FoldedData title={`${name ?? "Data"} (JSON)`} value={data} />;
  return <AgentParts parts={parts} />;
}

export function TurnView({ turn, cancel }: { turn: Turn; cancel(): Promise<void> }) {
  const { entries, notice, status, taskId } = turn;
  const canceling = useSubmit(cancel);
  const { approval } = turn.waitingFor;
  const hasText = [...entries.values()].some(({ artifact }) => artifact?.parts.some(({ text }) => text));
  return (
    <div class="turn">
      {[...entries].map(([key, { message, artifact }]) => {
        if (artifact) return <ArtifactView key={key} artifact={artifact} besideText={hasText} />;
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
          {notice && (
            <span class="muted">
              <Text>{notice}</Text>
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
