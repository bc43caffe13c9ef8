import { agentWith, doing } from "./skills.js";

/** Counts the conversation's turns. Two turns that overlapped would give the same number. */
const visit = doing(async ({ conversation }) => {
  const { visits = 0 } = await conversation.state.get();
  conversation.state.update(() => ({ visits: visits + 1 }));
  return `${visits + 1}`;
});

export default agentWith({ visit }, { conversation: { whenBusy: "queue" } });
