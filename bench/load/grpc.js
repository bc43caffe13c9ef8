// Just enough HTTP/2 (RFC 9113) for small unary gRPC calls, with frames encoded ahead of time.
import { connect } from "node:net";

const [DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY, WINDOW_UPDATE] = [0, 1, 3, 4, 6, 7, 8];
const [END_STREAM, ACK, END_HEADERS] = [1, 1, 4];
const FRAME_HEAD = 9;
const MESSAGE_HEAD = 5;
const WINDOW = 1 << 24;

/** SETTINGS_HEADER_TABLE_SIZE = 0: trailers then always arrive spelled out, and can be checked without HPACK state. */
const NO_HEADER_TABLE = Buffer.from("000100000000", "hex");
/** `grpc-status: 0`, with the name Huffman-coded (RFC 7541). */
const STATUS_OK = Buffer.from("889acac8b21234da8f0130", "hex");

function uint(value, length) {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntBE(value, 0, length);
  return bytes;
}

const frame = (type, flags, payload = Buffer.alloc(0)) =>
  Buffer.concat([uint(payload.length, 3), Buffer.of(type, flags), uint(0, 4), payload]);

function hpackString(text) {
  const rest = text.length - 127;
  const length = rest < 0 ? [text.length] : [127, 128 | (rest & 127), rest >> 7];
  return Buffer.concat([Buffer.from(length), Buffer.from(text)]);
}

/** The frames of one call, with no stream id yet. */
export function grpcRequest(path, metadata, message) {
  const headers = {
    ":method": "POST",
    ":scheme": "http",
    ":authority": "127.0.0.1",
    ":path": path,
    "content-type": "application/grpc",
    te: "trailers",
    "a2a-version": "1.0",
    ...metadata,
  };
  const block = Object.entries(headers).flatMap((field) => [Buffer.of(0), ...field.map(hpackString)]);
  return Buffer.concat([
    frame(HEADERS, END_HEADERS, Buffer.concat(block)),
    frame(DATA, END_STREAM, Buffer.concat([uint(message.length, MESSAGE_HEAD), message])),
  ]);
}

/** A connection that carries many calls at once. Their requests must stay well inside the first 64 KiB window. */
export class GrpcConnection {
  #socket;
  #calls = new Map();
  #nextId = 1;
  #unread = Buffer.alloc(0);
  #consumed = 0;

  constructor(port) {
    const failAll = (error) => {
      for (const call of this.#calls.values()) call.reject(error);
    };
    this.#socket = connect({ host: "127.0.0.1", port, noDelay: true })
      .on("data", (data) => this.#receive(data))
      .on("error", failAll)
      .on("close", () => failAll(new Error("The server closed the connection")));
    this.#write(Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"));
    this.#write(frame(SETTINGS, 0, NO_HEADER_TABLE));
    this.#write(frame(WINDOW_UPDATE, 0, uint(WINDOW, 4)));
  }

  /** Takes the frames from `grpcRequest`, and resolves with the response message of a call whose status is OK. */
  send(frames) {
    const id = this.#nextId;
    this.#nextId += 2;
    for (let at = 0; at < frames.length; at += FRAME_HEAD + frames.readUIntBE(at, 3)) frames.writeUInt32BE(id, at + 5);
    return new Promise((resolve, reject) => {
      if (this.#socket.destroyed) throw new Error("The server closed the connection");
      this.#calls.set(id, { resolve, reject, body: [] });
      this.#write(frames);
    });
  }

  close() {
    this.#socket.destroy();
  }

  /** What is written in one turn of the event loop leaves in one system call. */
  #write(bytes) {
    if (!this.#socket.writableCorked) {
      this.#socket.cork();
      process.nextTick(() => this.#socket.uncork());
    }
    this.#socket.write(bytes);
  }

  #receive(data) {
    const bytes = this.#unread.length > 0 ? Buffer.concat([this.#unread, data]) : data;
    let at = 0;
    while (at + FRAME_HEAD <= bytes.length) {
      const end = at + FRAME_HEAD + bytes.readUIntBE(at, 3);
      if (end > bytes.length) break;
      this.#onFrame(bytes[at + 3], bytes[at + 4], bytes.readUInt32BE(at + 5), bytes.subarray(at + FRAME_HEAD, end));
      at = end;
    }
    this.#unread = bytes.subarray(at);
  }

  #onFrame(type, flags, id, payload) {
    const call = this.#calls.get(id);
    if (type === DATA) {
      call.body.push(payload);
      this.#reopenWindow(payload.length);
    } else if (call && (type === RST_STREAM || (type === HEADERS && flags & END_STREAM))) {
      this.#calls.delete(id);
      if (payload.includes(STATUS_OK)) call.resolve(Buffer.concat(call.body).subarray(MESSAGE_HEAD));
      else call.reject(new Error(`The call did not end with status OK: frame ${type}, ${payload.toString("hex")}`));
    } else if ((type === SETTINGS || type === PING) && !(flags & ACK)) {
      this.#write(frame(type, ACK, type === PING ? payload : undefined));
    } else if (type === GOAWAY) {
      this.#socket.destroy(new Error(`The server sent GOAWAY with code ${payload.readUInt32BE(4)}`));
    }
  }

  #reopenWindow(length) {
    this.#consumed += length;
    if (this.#consumed < WINDOW / 2) return;
    this.#write(frame(WINDOW_UPDATE, 0, uint(this.#consumed, 4)));
    this.#consumed = 0;
  }
}
