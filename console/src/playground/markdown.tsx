/** Renders an agent's Markdown from the parser's tokens. HTML, images and links stay text, so nothing loads or runs. */
import { lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Text } from "../ui/text.js";

/** Longer text is shown as it is, since it is parsed again with each streamed chunk. */
const MAX_PARSED = 100_000;

const renderAll = (tokens: Token[] = []): ComponentChildren => tokens.map((token) => render(token as MarkedToken));

function render(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{renderAll(token.tokens)}</p>;
    case "heading":
      // An agent's headings stay out of the page's outline.
      return <p class={`heading level-${token.depth}`}>{renderAll(token.tokens)}</p>;
    case "text":
      return token.tokens ? renderAll(token.tokens) : token.text;
    case "escape":
      return token.text;
    case "strong":
      return <strong>{renderAll(token.tokens)}</strong>;
    case "em":
      return <em>{renderAll(token.tokens)}</em>;
    case "del":
      return <del>{renderAll(token.tokens)}</del>;
    case "codespan":
      return (
        <code>
          <Text>{token.text}</Text>
        </code>
      );
    case "code":
      return (
        <pre class="code">
          <Text>{token.text}</Text>
        </pre>
      );
    case "blockquote":
      return <blockquote>{renderAll(token.tokens)}</blockquote>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{renderAll(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return (
        <table>
          <thead>
            <tr>
              {token.header.map((cell, index) => (
                <th key={index}>{renderAll(cell.tokens)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {token.rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column}>{renderAll(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      );
    case "link":
    case "image":
      return <Text>{token.text === token.href ? token.href : `${token.text} (${token.href})`}</Text>;
    default:
      return token.raw;
  }
}

function renderText(text: string): ComponentChildren {
  const plain = <p class="prose">{text}</p>;
  try {
    return text.length > MAX_PARSED ? plain : renderAll(lexer(text, { gfm: true, breaks: true }));
  } catch {
    // Deep nesting overflows the parser's stack.
    return plain;
  }
}

export const Markdown = ({ text }: { text: string }) => (
  <div class="markdown" dir="auto">
    {useMemo(() => renderText(text), [text])}
  </div>
);
