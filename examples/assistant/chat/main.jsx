import { useChat } from "@ai-sdk/react";
import { getToolName, isToolUIPart } from "ai";
import { chatTransport } from "legate/chat";
import { useEffect } from "react";
import { createRoot } from "react-dom/client";

// The development key is for this machine only. A real page sends its user's token, or relies on its login cookie.
const { VITE_AGENT_URL = "http://127.0.0.1:4100", VITE_AGENT_KEY } = import.meta.env;
const transport = chatTransport(VITE_AGENT_URL, { token: VITE_AGENT_KEY });
const saved = JSON.parse(sessionStorage.getItem("chat")) ?? { id: crypto.randomUUID(), messages: [] };

function Chat() {
  const { id, messages, status, error, sendMessage } = useChat({ ...saved, transport, resume: true });
  useEffect(() => sessionStorage.setItem("chat", JSON.stringify({ id, messages })), [id, messages]);
  const busy = status === "submitted" || status === "streaming";

  return (
    <>
      <h1>Support</h1>
      <div role="log">
        {messages.map(({ id, role, parts }) => (
          <article key={id} className={role}>
            {parts.map((part, index) => (
              <Part key={index} part={part} />
            ))}
          </article>
        ))}
      </div>
      {error && <p role="alert">{error.message}</p>}
      <form action={(form) => void sendMessage({ text: form.get("text") })}>
        <input name="text" aria-label="Message" placeholder="Please refund A-1001" required />
        <button type="submit">Send</button>
        {busy && (
          <button type="button" onClick={() => transport.cancel(id)}>
            Cancel
          </button>
        )}
      </form>
    </>
  );
}

function Part({ part }) {
  if (part.type === "text") return part.providerMetadata?.legate?.replaced ? null : <p>{part.text}</p>;
  if (part.type === "data-approval" && part.data.pending)
    return <p className="note">Waiting for approval {part.data.id}</p>;
  if (!isToolUIPart(part)) return null;
  const result = part.errorText ?? JSON.stringify(part.output) ?? "…";
  // A call that began before the user's last message has its input in the earlier reply.
  const input = JSON.stringify(part.input) ?? "…";
  return <p className="note">{`${getToolName(part)} ${input} → ${result}`}</p>;
}

createRoot(document.querySelector("main")).render(<Chat />);
