import type { HostContext } from "../../deployment/host-context.js";

/** What the console and the sign-in pages need to know about the agent that they are served for. */
export type ConsoleOptions = Pick<HostContext, "agent" | "deployment" | "addresses" | "gate">;
