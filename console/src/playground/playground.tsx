import { useEffect, useReducer, useState } from "preact/hooks";
import { type AgentCard, LEGATE_EXTENSION } from "../../../src/protocol/card.js";
import { isTerminal } from "../../../src/protocol/states.js";
import type { Part } from "../../../src/protocol/types.js";
import { jsonOf, send } from "../api.js";
import { number } from "../format.js";
import { useLoad } from "../load.js";
import type { Place } from "../router.js";
import { Choice } from "../ui/fields.js";
import { Card, Empty, Load, Page, Problem } from "../ui/page.js";
import { Parts, Text } from "../ui/text.js";
import { EffectTag, TaskBadge, TaskLink } from "../ui/values.js";
import { A2A_HEADERS, Conversation, type Frame } from "./conversation.js";
import { SkillForm } from "./form.js";
import type { Schema } from "./schema.js";

type Contracts = Record<string, Parameters<typeof EffectTag>[0] & { input?: Schema }>;

async function readCard(signal: AbortSignal): Promise<AgentCard> {
  const get = async (path: string) => jsonOf<AgentCard>(await send("GET", path, { headers: A2A_HEADERS, signal }));
  const card = await get(".well-known/agent-card.json");
  return card.capabilities.extendedAgentCard ? get("extendedAgentCard") : card;
}

export function Playground({ query }: Place) {
  const card = useLoad(readCard, { key: "card" });
  const [conversation, setConversation] = useState<Conversation>();
  const [, changed] = useReducer((count: number) => count + 1, 0);
  useEffect(() => () => conversation?.close(), [conversation]);

  function start(skillId: string, part: Part) {
    const next = new Conversation(skillId, () => changed(undefined));
    setConversation(next);
    void next.say(part);
  }

  return (
    <Page title="Playground" about="Calls this agent as you. The tasks are real, and so are their effects.">
      <Load from={card}>
        {({ skills, capabilities }) => {
          const skill = skills.find(({ id }) => id === query.skill) ?? skills[0];
          if (!skill) return <Empty title="No skill is open to you" />;
          const { params } = capabilities.extensions?.find(({ uri }) => uri === LEGATE_EXTENSION) ?? {};
          const contract = (params?.skills as Contracts | undefined)?.[skill.id];
          const options = Object.fromEntries(skills.map(({ id, name }) => [id, name]));
          return (
            <div class="playground">
              <Card title="Request" actions={contract && <EffectTag effect={contract.effect} />}>
                <div class="body">
                  <Choice name="skill" label="Skill" value={skill.id} options={options} />
                  <p class="muted">{skill.description}</p>
                </div>
                <SkillForm
                  key={skill.id}
                  skill={skill}
                  schema={contract?.input}
                  submit={(part) => start(skill.id, part)}
                />
              </Card>
              <Stream conversation={conversation} />
              <Wire frames={conversation?.wire ?? []} />
            </div>
          );
        }}
      </Load>
    </Page>
  );
}

function Stream({ conversation }: { conversation: Conversation | undefined }) {
  if (!conversation) {
    return (
      <Card title="Stream">
        <Empty title="Nothing sent yet">The agent's answer appears here as it arrives.</Empty>
      </Card>
    );
  }
  const { turns, status, taskId, error } = conversation;
  function answer(event: SubmitEvent) {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    void conversation?.say({ text: String(new FormData(form).get("answer")) });
    form.reset();
  }
  const standing = (
    <span class="actions" role="status">
      {taskId && <TaskLink id={taskId} />}
      {status && <TaskBadge state={status.state} />}
    </span>
  );
  return (
    <Card title="Stream" actions={standing}>
      <div class="body">
        {turns.map((turn, index) => (
          <div key={index} class="turn">
            <h3>
              {turn.from === "artifact" ? (
                <Text>{`Artifact ${turn.artifact.name ?? ""}`}</Text>
              ) : turn.from === "you" ? (
                "You"
              ) : (
                "Agent"
              )}
            </h3>
            <Parts whole parts={turn.from === "artifact" ? turn.artifact.parts : turn.parts} />
          </div>
        ))}
        <Problem error={error} />
      </div>
      {status && !isTerminal(status.state) && (
        <footer>
          <form class="actions" onSubmit={answer}>
            {status.state === "TASK_STATE_INPUT_REQUIRED" && (
              <>
                <input name="answer" aria-label="Your answer" placeholder="Text or JSON" required autocomplete="off" />
                <button type="submit" class="primary">
                  Answer
                </button>
              </>
            )}
            <button type="button" onClick={() => conversation.cancel()}>
              Cancel
            </button>
          </form>
        </footer>
      )}
    </Card>
  );
}

/** A model's answer can be thousands of events. */
const FRAMES_SHOWN = 200;

function Wire({ frames }: { frames: Frame[] }) {
  const skipped = Math.max(frames.length - FRAMES_SHOWN, 0);
  return (
    <Card
      title="Wire"
      actions={<span class="muted">{skipped ? `Last ${FRAMES_SHOWN} of ${number(frames.length)}` : "HTTP+JSON"}</span>}
    >
      {frames.length === 0 && (
        <Empty title="Nothing sent yet">Each request and event appears here as it was sent.</Empty>
      )}
      {frames.slice(skipped).map(({ direction, head, body }, index) => (
        <details key={skipped + index} class="frame" open={direction === "sent"}>
          <summary>
            <span class={direction} role="img" aria-label={direction}>
              {direction === "sent" ? "→" : "←"}
            </span>{" "}
            {head}
          </summary>
          <pre>
            <Text>{body ?? "The stream is open."}</Text>
          </pre>
        </details>
      ))}
    </Card>
  );
}
