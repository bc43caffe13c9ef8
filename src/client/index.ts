/** `legate/client`: calls any A2A agent, from Node or from a browser. */
export type * from "../protocol/card.js";
export { LEGATE_EXTENSION } from "../protocol/card.js";
export type { Slip } from "../protocol/descriptive.js";
export type { ErrorCode } from "../protocol/errors.js";
export type { OperationName, RequestOf, ResponseOf } from "../protocol/operations.js";
export { isInterrupted, isTerminal } from "../protocol/states.js";
export type * from "../protocol/types.js";
export type { ProtocolVersion } from "../protocol/versions.js";
export type { StreamEvent } from "./bindings/binding.js";
export { type Client, connect, type SendOptions, type StreamOptions } from "./client.js";
export { apiKey, bearer, type Credentials, type OutgoingRequest, type TokenSource } from "./credentials/credentials.js";
export { authorizationCode, clientCredentials, deviceFlow } from "./credentials/oauth.js";
export type { AuthorizationCodeOptions, DeviceFlowOptions, OAuthOptions } from "./credentials/oauth-options.js";
export { dpop, type PrivateKey, signedRequests } from "./credentials/proofs.js";
export { type FetchCardOptions, type FetchedCard, fetchCard } from "./discovery/fetch.js";
export { type NormalizeOptions, normalizeCard, repeatsSafely } from "./discovery/normalize.js";
export { type Signer, type TrustedKeys, verifyCard } from "./discovery/verify.js";
export { ClientError, type Delivery, type LocalErrorCode } from "./errors.js";
export { fold } from "./fold.js";
export type { Input, MessageOptions } from "./message.js";
export type { CallOptions, ConnectOptions } from "./options.js";
export { type Result, resultOf } from "./result.js";
export type { FollowOptions, TaskStream } from "./task-stream.js";
export type { TlsOptions, Transport, TransportRequest } from "./transport.js";
export type { WebhookRequest } from "./webhooks/delivery.js";
export {
  type Receipt,
  type ReceivedEvent,
  type ReceiverOptions,
  type TokenRotation,
  type WebhookConfig,
  type WebhookReceiver,
  webhookReceiver,
} from "./webhooks/receiver.js";
export type { WebhookState, WebhookStore } from "./webhooks/state.js";
