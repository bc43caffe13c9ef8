import { httpLoad, sendRpc } from "../load/http-calls.js";
import { onEachServer, SQLITE } from "../servers/index.js";

export const subjects = onEachServer(httpLoad(1, sendRpc));

export const targets = [{ work: "Median send, one at a time, ms", figure: "median", against: SQLITE, atMost: 0.5 }];
