import { grpcSends } from "../load/grpc-calls.js";
import { MEMORY, onEachServer, SQLITE } from "../servers/index.js";

export const subjects = onEachServer(grpcSends(4), { grpc: true });

export const targets = [
  { work: "gRPC sends a second", figure: "rate", against: MEMORY, atLeast: 1.5 },
  { work: "gRPC sends a second", figure: "rate", against: SQLITE, atLeast: 8 },
];
