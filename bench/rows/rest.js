import { httpLoad, sendRest } from "../load/http-calls.js";
import { MEMORY, onEachServer, SQLITE } from "../servers/index.js";

export const subjects = onEachServer(httpLoad(64, sendRest));

export const targets = [
  { work: "REST sends a second", figure: "rate", against: MEMORY, atLeast: 2.5 },
  { work: "REST sends a second", figure: "rate", against: SQLITE, atLeast: 12 },
];
