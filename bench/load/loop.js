/** The value that `fraction` of the values do not exceed. */
export function quantile(values, fraction) {
  return Float64Array.from(values).sort()[Math.ceil(fraction * values.length) - 1];
}

export function median(values) {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Calls each of `callers` over and over, all at once: first to warm the server up, then to measure it.
 * Gives calls a second, latencies in milliseconds, and the share of a core that this process took.
 */
export async function closedLoop(callers, { seconds, warmup }) {
  if (warmup > 0) await repeat(callers, warmup);
  return repeat(callers, seconds);
}

async function repeat(callers, seconds) {
  const latencies = [];
  const cpu = process.cpuUsage();
  const start = performance.now();
  const end = start + seconds * 1000;
  await Promise.all(
    callers.map(async (call) => {
      for (let sent = performance.now(); sent < end; ) {
        await call();
        const answered = performance.now();
        latencies.push(answered - sent);
        sent = answered;
      }
    }),
  );
  const elapsed = performance.now() - start;
  const { user, system } = process.cpuUsage(cpu);
  return {
    rate: (latencies.length / elapsed) * 1000,
    median: median(latencies),
    p99: quantile(latencies, 0.99),
    driverCores: (user + system) / 1000 / elapsed,
  };
}

/** Gives `work` that many connections, and closes them after it. */
export async function withConnections(count, open, work) {
  const connections = Array.from({ length: count }, open);
  try {
    return await work(connections);
  } finally {
    for (const connection of connections) connection.close();
  }
}
