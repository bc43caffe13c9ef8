import { randomUUID } from "node:crypto";
import { httpRequest } from "./http.js";
import { httpLoad } from "./http-calls.js";
import { answerTo, wrong } from "./message.js";

/** Runs one task of ten steps. Its key makes a retry safe, as a message's id does for Legate. */
async function runSteps(connection) {
  const key = randomUUID();
  const request = httpRequest("/bench/steps", { "idempotency-key": key }, `{"text":"Explain ${key}"}`);
  const body = await connection.send(request);
  if (JSON.parse(body) !== answerTo(key)) throw wrong(body);
}

/** Tasks of ten steps on 64 connections, to Restate or DBOS. Their callers send no credentials. */
export const engineLoad = ({ port }, options) => httpLoad(64, runSteps)({ port, callers: [{}] }, options);
