/** A minimal Prometheus client. Callers look a series up once and keep it, so that counting is plain arithmetic. */

interface Series {
  lines(name: string, labels: readonly string[]): string[];
}

const line = (name: string, labels: readonly string[], value: number) =>
  `${name}${labels.length > 0 ? `{${labels.join()}}` : ""} ${value}`;

const label = (name: string, value: string) => `${name}="${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

export class Counter implements Series {
  value = 0;

  lines(name: string, labels: readonly string[]): string[] {
    return [line(name, labels, this.value)];
  }
}

/** `read` is called at each scrape. */
export class Gauge implements Series {
  read = () => 0;

  lines(name: string, labels: readonly string[]): string[] {
    return [line(name, labels, this.read())];
  }
}

export class Histogram implements Series {
  private readonly counts: Float64Array;
  private sum = 0;

  /** `bounds` must be in ascending order. An extra bucket counts the values above the last. */
  constructor(private readonly bounds: readonly number[]) {
    this.counts = new Float64Array(bounds.length + 1);
  }

  observe(value: number): void {
    const { bounds, counts } = this;
    let index = 0;
    while (index < bounds.length && value > (bounds[index] as number)) index++;
    (counts[index] as number)++;
    this.sum += value;
  }

  lines(name: string, labels: readonly string[]): string[] {
    let total = 0;
    const buckets = [...this.counts].map((count, index) => {
      total += count;
      return line(`${name}_bucket`, [...labels, `le="${this.bounds[index] ?? "+Inf"}"`], total);
    });
    return [...buckets, line(`${name}_sum`, labels, this.sum), line(`${name}_count`, labels, total)];
  }
}

/** Returns the series with these labels. Series are never dropped, so a label's value must not come from a caller. */
export type Family<S> = (labels?: Record<string, string>) => S;

export class MetricRegistry {
  private readonly families: (() => string[])[] = [];

  counter(name: string, help: string): Family<Counter> {
    return this.add({ name, help, type: "counter" }, () => new Counter());
  }

  gauge(name: string, help: string): Family<Gauge> {
    return this.add({ name, help, type: "gauge" }, () => new Gauge());
  }

  histogram(name: string, help: string, bounds: readonly number[]): Family<Histogram> {
    return this.add({ name, help, type: "histogram" }, () => new Histogram(bounds));
  }

  text(): string {
    return `${this.families.flatMap((lines) => lines()).join("\n")}\n`;
  }

  private add<S extends Series>({ name, help, type }: Record<"name" | "help" | "type", string>, make: () => S) {
    const all = new Map<string, { labels: string[]; series: S }>();
    this.families.push(() => [
      `# HELP ${name} ${help}`,
      `# TYPE ${name} ${type}`,
      ...[...all.values()].flatMap(({ labels, series }) => series.lines(name, labels)),
    ]);
    const family: Family<S> = (values = {}) => {
      const labels = Object.entries(values).map(([name, value]) => label(name, value));
      const found = all.get(labels.join()) ?? { labels, series: make() };
      all.set(labels.join(), found);
      return found.series;
    };
    return family;
  }
}
