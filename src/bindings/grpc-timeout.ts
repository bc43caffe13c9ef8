const UNIT_MS = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };

/** Returns a `grpc-timeout` header in milliseconds, or undefined if it is absent, malformed or too long for a timer. */
export function parseGrpcTimeout(header: string | string[] | undefined): number | undefined {
  const match = header && /^(\d{1,9})([HMSmun])$/.exec(String(header));
  if (!match) return undefined;
  const ms = Math.ceil(Number(match[1]) * UNIT_MS[match[2] as keyof typeof UNIT_MS]);
  return ms < 2 ** 31 ? ms : undefined;
}
