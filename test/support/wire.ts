import { call } from "./bindings.js";
import { message } from "./rest.js";

export { BINDINGS } from "./bindings.js";

/** The configuration key that turns the third binding on. */
export const ALL_BINDINGS = { grpc: "127.0.0.1:0" };

/** One caller on any binding of a `host` or a `spawnServer`. With `claims` null, it has no credential. */
export async function wireCaller(server, binding, claims = {}) {
  const credential = claims && { authorization: `Bearer ${await server.issuer.token(claims)}` };
  /** Gives `{ results, error, headers }`, and on HTTP also `status` and `text`. */
  const attempt = (name, request, headers = {}) =>
    call(server, binding, name, request, { "a2a-version": "1.0", ...credential, ...headers });
  /** Every event of a stream, read to its end. An error is thrown. */
  async function all(name, request, headers?) {
    const { results, error } = await attempt(name, request, headers);
    if (error) throw error;
    return results;
  }
  const one = async (name, request, headers?) => (await all(name, request, headers))[0];
  async function send(content?, { configuration = undefined, headers = {} } = {}) {
    const answer = await one("SendMessage", { message: message(content), configuration }, headers);
    return answer.task ?? answer.message;
  }
  return {
    attempt,
    all,
    one,
    send,
    start: (content?) => send(content, { configuration: { returnImmediately: true } }),
    stream: (content?, headers?) => all("SendStreamingMessage", { message: message(content) }, headers),
    get: (id, more?) => one("GetTask", { id, ...more }),
    list: (request = {}) => one("ListTasks", request),
    cancel: (id) => one("CancelTask", { id }),
  };
}
