import { useEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";
import { type AgentCard, type AgentSkill, LEGATE_EXTENSION } from "../../../src/protocol/card.js";
import { findQuestionId } from "../../../src/protocol/questions.js";
import { jsonOf, send, urlOf } from "../api.js";
import { useLoad } from "../load.js";
import { href, type Place, setQuery } from "../router.js";
import { Choice } from "../ui/fields.js";
import { Empty, Load, Page, Problem } from "../ui/page.js";
import { Text } from "../ui/text.js";
import { EffectTag } from "../ui/values.js";
import { Conversation, isOpen, randomId } from "./conversation.js";
import { Composer, type Draft, EMPTY_DRAFT } from "./form.js";
import type { Schema } from "./schema.js";
import { TurnView } from "./turn.js";
import { A2A_HEADERS, type Frame } from "./wire.js";

type Contract = Parameters<typeof EffectTag>[0] & { input?: Schema; inbox?: boolean };

/** Where this tab keeps its last chat, to which the navigation's plain link returns. */
const LAST_CHAT = `legate chat ${urlOf("").pathname}`;

async function readCard(signal: AbortSignal): Promise<AgentCard> {
  const get = async (path: string) => jsonOf<AgentCard>(await send("GET", path, { headers: A2A_HEADERS, signal }));
  const card = await get(".well-known/agent-card.json");
  return card.capabilities.extendedAgentCard ? get("extendedAgentCard") : card;
}

export function Playground({ query: { chat, skill: skillId } }: Place) {
  const card = useLoad(readCard, { key: "card" });
  useEffect(() => {
    if (chat) return sessionStorage.setItem(LAST_CHAT, JSON.stringify({ chat, skill: skillId }));
    const last = JSON.parse(sessionStorage.getItem(LAST_CHAT) ?? "null");
    if (location.hash.startsWith(href("playground"))) setQuery(last && !skillId ? last : { chat: randomId() });
  }, [chat, skillId]);

  return (
    <Page title="Playground" about="Calls this agent as you. The tasks are real, and so are their effects.">
      <Load from={card}>
        {({ skills, capabilities }) => {
          const skill = skills.find(({ id }) => id === skillId) ?? skills[0];
          if (!skill) return <Empty title="No skill is open to you" />;
          const { params } = capabilities.extensions?.find(({ uri }) => uri === LEGATE_EXTENSION) ?? {};
          const contract = (params?.skills as Record<string, Contract> | undefined)?.[skill.id];
          return chat && <Chat key={chat} id={chat} skills={skills} skill={skill} contract={contract} />;
        }}
      </Load>
    </Page>
  );
}

interface ChatProps {
  id: string;
  skills: AgentSkill[];
  skill: AgentSkill;
  contract: Contract | undefined;
}

function Chat({ id, skills, skill, contract }: ChatProps) {
  const [, changed] = useReducer((count: number) => count + 1, 0);
  const conversation = useMemo(() => new Conversation(id, () => changed(undefined)), [id]);
  useEffect(() => {
    void conversation.open();
    return () => conversation.close();
  }, [conversation]);

  const { turns, loaded, problem, wire } = conversation;
  const asking = turns.find(({ status }) => status?.state === "TASK_STATE_INPUT_REQUIRED");
  const listening = contract?.inbox ? turns.findLast((turn) => isOpen(turn) && turn.skillId === skill.id) : undefined;
  const schema = asking ? asking.waitingFor.schema : listening ? undefined : contract?.input;

  // Drafts outlive the composer, so that an answer that did not fit is still there when its question returns.
  const [drafts, setDrafts] = useState<Record<string, Draft>>({});
  const subject = asking ? `question ${findQuestionId(asking.status)}` : schema ? `skill ${skill.id}` : "message";
  const edit = (change: (draft: Draft) => Partial<Draft>) =>
    setDrafts((drafts) => {
      const draft = drafts[subject] ?? EMPTY_DRAFT;
      return { ...drafts, [subject]: { ...draft, ...change(draft) } };
    });

  // On a phone, a chat that has begun is as tall as the screen.
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (turns.length > 0) frame.current?.scrollIntoView({ block: "nearest" });
  }, [turns.length]);
  const options = Object.fromEntries(skills.map(({ id, name }) => [id, name]));
  return (
    <div class="playground">
      <div class="chat" ref={frame}>
        <div class="actions">
          <Choice name="skill" label="Skill" value={skill.id} options={options} />
          {contract && <EffectTag effect={contract.effect} />}
          <button
            type="button"
            onClick={() => location.assign(href("playground", { chat: randomId(), skill: skill.id }))}
          >
            New chat
          </button>
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <div class="transcript" role="log" aria-label="Chat" tabIndex={0}>
          <div>
            {loaded && turns.length === 0 && <Empty title={skill.name}>{skill.description}</Empty>}
            {turns.map((turn, index) => (
              <TurnView key={index} turn={turn} cancel={() => conversation.cancel(turn)} />
            ))}
            <Problem error={problem} />
          </div>
        </div>
        {loaded && (
          <Composer
            key={subject}
            draft={drafts[subject] ?? EMPTY_DRAFT}
            edit={edit}
            label={asking ? "Your answer" : "Message"}
            schema={schema}
            examples={asking || turns.length > 0 ? [] : (skill.examples ?? [])}
            keep={asking !== undefined}
            send={(part) => conversation.say(part, skill.id, asking ?? listening)}
          />
        )}
      </div>
      <WireView frames={wire.frames} />
    </div>
  );
}

const WireView = ({ frames }: { frames: Frame[] }) => (
  <details class="wire">
    <summary>Requests and events</summary>
    {frames.map(({ number, direction, head, body }) => (
      <details key={number} class="frame">
        <summary>
          <span class={direction} role="img" aria-label={direction}>
            {direction === "sent" ? "→" : "←"}
          </span>{" "}
          {head}
        </summary>
        <pre>
          <Text>{body ?? "No body."}</Text>
        </pre>
      </details>
    ))}
  </details>
);
