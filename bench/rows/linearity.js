import { httpLoad, streamChunks } from "../load/http-calls.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";

const SHORT = `${LEGATE}, 500 chunks`;

const artifactOf = (count) =>
  onServer(
    legate(),
    httpLoad(1, (connection, caller) => streamChunks(connection, caller, count)),
  );

export const subjects = { [LEGATE]: artifactOf(5000), [SHORT]: artifactOf(500) };

// Ten times the chunks take 10 times as long in linear time and 100 times in quadratic; 12 leaves room for noise.
export const targets = [{ work: "One artifact of 5,000 chunks, ms", figure: "median", against: SHORT, atMost: 12 }];
