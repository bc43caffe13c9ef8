// A model's answer, as every agent produces it and as the load expects it.
import { setTimeout as sleep } from "node:timers/promises";

export const TOKEN_BYTES = 16;
const PAUSE_MS = 20;
export const ANSWER_TOKENS = 1000;

const WORDS =
  `the of and to a in is that it for was on with as be at by this have from or had not but what all were when we
  there can an your which their if do will each about how up out them then many some so these would other into has more
  order refund invoice customer shipment warehouse payment account balance delivery address carrier package tracking
  number request policy approved pending delayed arrived returned damaged replacement warranty discount subscription
  renewal cancel confirm review explain suggest because however although usually recently yesterday tomorrow morning
  week month quarter report summary figure increase decline revenue margin forecast supplier contract region market
  server database timeout restart deploy version release error warning memory latency traffic network certificate
  expired missing invalid several between without against through during before after under first second last next
  should could might need found shows means takes gives keeps seems likely instead already still only also again`.split(
    /\s+/,
  );

/** A megabyte of sentences, the same in every process. No two answers are alike, so none compresses better than prose. */
function prose() {
  let state = 1;
  const random = (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
  const sentence = () => {
    const words = Array.from({ length: 5 + random(14) }, () =>
      random(25) ? WORDS[random(WORDS.length)] : random(9999),
    );
    return `${words.join(" ").replace(/^./, (letter) => letter.toUpperCase())}. `;
  };
  return Array.from({ length: 15_000 }, sentence).join("");
}

const PROSE = prose();

/** The text of the answer with this seed, from token `from` up to token `to`. */
export function textOf(seed, from, to = from + 1) {
  const start = (seed * 16_001) % (PROSE.length - ANSWER_TOKENS * TOKEN_BYTES);
  return PROSE.slice(start + from * TOKEN_BYTES, start + to * TOKEN_BYTES);
}

/** The system's monotonic time in microseconds, which all processes share. */
export const now = () => Number(process.hrtime.bigint() / 1000n);

/** In a timed answer, every tenth token is the time at which it was produced. */
export const carriesTime = ({ timed }, index) => timed && index % 10 === 9;

/** The tokens of an answer, at a model's pace. */
export async function* tokens(answer) {
  for (let index = 0; index < answer.count; index++) {
    await sleep(PAUSE_MS);
    yield carriesTime(answer, index) ? String(now()).padStart(TOKEN_BYTES, "0") : textOf(answer.seed, index);
  }
}
