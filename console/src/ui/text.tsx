/** Shows untrusted content as plain text, in a way that cannot hide or reorder the text around it. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Part } from "../../../src/protocol/types.js";
import { number, pretty } from "../format.js";

/** Control characters, direction changes, invisible characters and unusual spaces, but not a line break. */
const HIDDEN = /((?![\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

export const hasHidden = (text: string): boolean => HIDDEN.test(text);

function revealed(text: string): ComponentChildren {
  return text.split(HIDDEN).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const code = piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return <mark key={index} class="hidden-character">{`U+${code}`}</mark>;
  });
}

/** A name or a short text, with each hidden character shown by its code. */
export const Text = ({ children }: { children: string }) => <bdi>{revealed(children)}</bdi>;

/** Characters shown before the reader asks for the rest. */
const FOLD = 1500;

function Folded({
  text,
  whole,
  show,
}: {
  text: string;
  whole?: boolean | undefined;
  show(text: string): ComponentChildren;
}) {
  const [open, setOpen] = useState(false);
  if (whole || open || text.length <= FOLD) return <>{show(text)}</>;
  return (
    <>
      {show(text.slice(0, FOLD))}
      <button type="button" onClick={() => setOpen(true)}>
        Show {number(text.length - FOLD)} more characters
      </button>
    </>
  );
}

const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*":?)/;

function coloured(json: string): ComponentChildren {
  return json.split(TOKEN).map((piece, index) =>
    index % 2 === 0 ? (
      revealed(piece)
    ) : (
      <bdi key={index} dir="ltr" class={piece.endsWith(":") ? "key" : "string"}>
        {revealed(piece)}
      </bdi>
    ),
  );
}

/** With `whole`, a long value is not shortened. Use it for what someone is about to approve. */
export const Json = ({ value, whole }: { value: unknown; whole?: boolean | undefined }) => (
  <pre class="code">
    <Folded text={pretty(value)} whole={whole} show={coloured} />
  </pre>
);

/** Shows a file by its name without loading it, and a URL as text, not as a link. */
function PartView({ part, whole }: { part: Part; whole: boolean | undefined }) {
  const { text, raw, url, filename = "file", mediaType } = part;
  if (text !== undefined) {
    return (
      <p class="prose" dir="auto">
        <Folded text={text} whole={whole} show={(text) => text} />
      </p>
    );
  }
  if (raw === undefined && url === undefined) return <Json value={part.data} />;
  const size = raw && `about ${number(Math.floor((raw.length * 3) / 4))} bytes`;
  return (
    <p class="code">
      <Text>{[filename, mediaType, size ?? url].filter(Boolean).join(" · ")}</Text>
    </p>
  );
}

export const Parts = ({ parts, whole }: { parts: readonly Part[]; whole?: boolean }) => (
  <>
    {parts.map((part, index) => (
      <PartView key={index} part={part} whole={whole} />
    ))}
  </>
);
