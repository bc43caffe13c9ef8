export type { WebhookRequest } from "./delivery.js";
export {
  type Receipt,
  type ReceivedEvent,
  type ReceiverOptions,
  type TokenRotation,
  type WebhookConfig,
  type WebhookReceiver,
  webhookReceiver,
} from "./receiver.js";
export type { WebhookState, WebhookStore } from "./state.js";
