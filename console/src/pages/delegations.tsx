import type { DelegationNode } from "#built/admin/delegations.js";
import type { TaskSummary } from "#built/admin/task-summary.js";
import { shortId } from "../format.js";
import { useMe } from "../me.js";
import { Card } from "../ui/page.js";
import { Text } from "../ui/text.js";
import { Badge, TaskBadge } from "../ui/values.js";

export function Delegations({ task, delegations }: { task: TaskSummary; delegations: DelegationNode[] }) {
  return (
    <Card title="Delegations">
      <div class="body">
        <ul class="tree">
          <li>
            <strong>{useMe().agent.name}</strong> <span class="muted">{task.skill}</span>
            <Branches delegations={delegations} ended={task.outcome !== undefined} />
          </li>
        </ul>
      </div>
    </Card>
  );
}

function Progress({ status, failed, local, ended }: DelegationNode & { ended: boolean }) {
  if (failed) return <Badge tone="bad">Failed</Badge>;
  if (local) return <TaskBadge {...local} />;
  if (status !== "started") return <Badge tone="good">Answered</Badge>;
  return ended ? <Badge tone="bad">No answer</Badge> : <Badge tone="busy">Under way</Badge>;
}

const Branches = ({ delegations, ended }: { delegations: DelegationNode[]; ended: boolean }) => (
  <ul class="tree">
    {delegations.map((one) => (
      <li key={one.name}>
        <strong>{one.peer}</strong>{" "}
        <span class="muted">
          <Text>{one.name}</Text>
        </span>{" "}
        <Progress {...one} ended={ended} />
        {one.taskId && (
          <small>
            task{" "}
            <code title={one.taskId}>
              <Text>{one.local ? shortId(one.taskId) : one.taskId}</Text>
            </code>
          </small>
        )}
        {one.delegations.length > 0 && (
          <Branches delegations={one.delegations} ended={one.local?.outcome !== undefined} />
        )}
      </li>
    ))}
  </ul>
);
