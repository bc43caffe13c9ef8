// The version that a node serves beside its own, with `--previous`.
import { agentAt } from "./agent.js";

export default agentAt(process.env.PREVIOUS_VERSION);
