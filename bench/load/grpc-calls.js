import { randomUUID } from "node:crypto";
import { SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { A2AService } from "@a2a-js/sdk/server/grpc";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { GrpcConnection, grpcRequest } from "./grpc.js";
import { closedLoop, withConnections } from "./loop.js";
import { answerTo, sendParams, wrong } from "./message.js";

const { path, requestSerialize, responseDeserialize } = A2AService.sendMessage;

// Field numbers from SendMessageResponse down: task.status.state, and task.artifacts[0].parts[0].text.
const STATE = [1, 3, 1];
const TEXT = [1, 4, 4, 1];

/** A reader at the value of a nested field. Decoding the whole response would cost several times as much. */
function seek(bytes, [wanted, ...rest]) {
  const reader = new BinaryReader(bytes);
  while (reader.pos < reader.len) {
    const [field, wireType] = reader.tag();
    if (field === wanted) return rest.length > 0 ? seek(reader.bytes(), rest) : reader;
    reader.skip(wireType);
  }
}

/** Encodes a caller's request once; each send writes a new id over the two places that hold one. */
function sender(connection, caller) {
  const blank = randomUUID();
  const template = grpcRequest(
    path,
    caller,
    requestSerialize(SendMessageRequest.fromJSON(JSON.parse(sendParams(blank)))),
  );
  const places = [template.indexOf(blank), template.lastIndexOf(blank)];
  return async () => {
    const messageId = randomUUID();
    const frames = Buffer.from(template);
    for (const place of places) frames.write(messageId, place, "latin1");
    const response = await connection.send(frames);
    const completed = seek(response, STATE)?.int32() === TaskState.TASK_STATE_COMPLETED;
    if (completed && seek(response, TEXT)?.string() === answerTo(messageId)) return;
    throw wrong(JSON.stringify(responseDeserialize(response)));
  };
}

/** Measures sends with every caller in flight, multiplexed on `count` connections as gRPC clients do. */
export const grpcSends = (count) => (server, options) =>
  withConnections(
    count,
    () => new GrpcConnection(server.grpcPort),
    (connections) => {
      const senders = server.callers.map((caller, index) => sender(connections[index % count], caller));
      return closedLoop(senders, options);
    },
  );
