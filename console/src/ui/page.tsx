/** The frame of a page, and its loading, empty and failed states. */
import type { ComponentChildren } from "preact";
import { dateTime } from "../format.js";
import type { Loaded, Paged } from "../load.js";
import { Text } from "./text.js";

interface Framed {
  title: ComponentChildren;
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export const Page = ({ title, about, actions, children }: Framed) => (
  <>
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {about && <p class="muted">{about}</p>}
      </div>
      <div class="actions">{actions}</div>
    </div>
    {children}
  </>
);

export const Card = ({ title, about, actions, children }: Framed) => (
  <section class="card">
    <header>
      <div>
        <h2>{title}</h2>
        {about && <p class="muted">{about}</p>}
      </div>
      <div class="actions">{actions}</div>
    </header>
    {children}
  </section>
);

export const Empty = ({ title, children }: { title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p class="muted">{children}</p>}
  </div>
);

export const Problem = ({ error, retry }: { error: { message: string } | undefined; retry?: () => void }) =>
  error ? (
    <div class="notice bad" role="alert">
      <Text>{error.message}</Text>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  ) : null;

/** When a refresh fails, the old data stays on the page, under a notice that says how old it is. */
export function Load<T>({ from, children }: { from: Loaded<T>; children(data: T): ComponentChildren }) {
  const { data, readAt, error, reload } = from;
  const age = readAt === undefined ? "" : ` Not live: this is how things stood at ${dateTime(readAt)}.`;
  return (
    <>
      <Problem error={error && { message: error.message + age }} retry={reload} />
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <p class="loading muted" role="status">
          Loading…
        </p>
      )}
    </>
  );
}

export function More<Page>({
  of,
  label = "Show older",
  children,
}: {
  of: Paged<Page>;
  label?: string;
  children?: ComponentChildren;
}) {
  if (!of.more) return null;
  return (
    <div class="more">
      <button type="button" onClick={of.more} aria-disabled={of.busy}>
        {of.busy ? "Loading…" : label}
      </button>
      <span class="muted">{children}</span>
    </div>
  );
}
