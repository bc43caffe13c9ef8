// HTTP/1.1 on a raw socket. The load shares its cores with the server, and Node's own client costs as much as a server.
import { connect } from "node:net";

// Every body in the benchmark is ASCII, so a character is a byte and one read buffer serves all connections.
const buffer = Buffer.allocUnsafe(256 * 1024);

/** The text of a JSON POST, or of a GET when there is no body. */
export function httpRequest(path, headers, body = "") {
  let head = `${body ? "POST" : "GET"} ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\na2a-version: 1.0\r\n`;
  for (const name in headers) head += `${name}: ${headers[name]}\r\n`;
  if (body) head += `content-type: application/json\r\ncontent-length: ${body.length}\r\n`;
  return `${head}\r\n${body}`;
}

/** A keep-alive connection with one request in flight at a time. */
export class HttpConnection {
  #socket;
  #unread = "";
  #response;

  constructor(port) {
    const callback = (length) => this.#receive(buffer.latin1Slice(0, length));
    this.#socket = connect({ host: "127.0.0.1", port, noDelay: true, onread: { buffer, callback } })
      .on("error", (error) => this.#response?.reject(error))
      .on("close", () => this.#response?.reject(new Error("The server closed the connection")));
  }

  /** Resolves with the body of a 200 and rejects anything else. `onChunk` takes a chunked body as it comes. */
  send(request, onChunk) {
    return new Promise((resolve, reject) => {
      if (this.#socket.destroyed) throw new Error("The server closed the connection");
      this.#response = { resolve, reject, onChunk, head: "", length: Number.NaN, body: "" };
      this.#socket.write(request, "latin1");
    });
  }

  close() {
    this.#socket.destroy();
  }

  #receive(data) {
    const response = this.#response;
    this.#unread += data;
    try {
      if (!response.head && !this.#readHead(response)) return;
      if (!(Number.isNaN(response.length) ? this.#readChunks(response) : this.#readBody(response))) return;
      if (!response.head.startsWith("HTTP/1.1 200")) throw new Error(`${response.head}\n\n${response.body}`);
      response.resolve(response.body);
    } catch (error) {
      response.reject(error);
    }
  }

  #readHead(response) {
    const end = this.#unread.indexOf("\r\n\r\n");
    if (end < 0) return false;
    response.head = this.#unread.slice(0, end);
    response.length = Number(/\ncontent-length: (\d+)/i.exec(response.head)?.[1]);
    this.#unread = this.#unread.slice(end + 4);
    return true;
  }

  #readBody(response) {
    if (this.#unread.length < response.length) return false;
    response.body = this.#unread;
    this.#unread = "";
    return true;
  }

  #readChunks(response) {
    for (;;) {
      const start = this.#unread.indexOf("\r\n") + 2;
      const end = start + Number.parseInt(this.#unread.slice(0, start), 16);
      if (start < 2 || this.#unread.length < end + 2) return false;
      const chunk = this.#unread.slice(start, end);
      this.#unread = this.#unread.slice(end + 2);
      if (!chunk) return true;
      if (response.onChunk) response.onChunk(chunk);
      else response.body += chunk;
    }
  }
}
