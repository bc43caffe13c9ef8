/** A webhook receives its events in the protocol version of the caller that registered it. */
import { withFileLinks } from "../engine/files/links.js";
import { PROTOCOL_VERSION, type ProtocolVersion } from "../protocol/versions.js";
import type { TaskRecord } from "../store/task-record.js";
import type { PushContext } from "./context.js";
import type { EventPage } from "./feed.js";
import type { WebhookTarget } from "./target.js";

interface DeliveryFormat {
  mediaType: string;
  /** If false, artifact updates are skipped, and the artifacts are delivered with the Task. */
  hasArtifactEvents: boolean;
  /** Call this for each attempt, since the file links in a body expire. */
  writeBody(context: PushContext, task: TaskRecord, event: EventPage["events"][number]): string | Promise<string>;
}

const FORMATS: Record<ProtocolVersion, DeliveryFormat> = {
  "1.0": {
    mediaType: "application/a2a+json",
    hasArtifactEvents: true,
    writeBody: ({ links }, _task, { response }) => JSON.stringify(withFileLinks(response, links)),
  },
  "0.3": {
    mediaType: "application/json",
    hasArtifactEvents: false,
    writeBody: async (context, task, event) => (await import("./v03.js")).taskBody(context, task, event),
  },
};

export const deliveryFormat = ({ version = PROTOCOL_VERSION }: WebhookTarget): DeliveryFormat => FORMATS[version];
