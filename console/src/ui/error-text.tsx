import type { ErrorReport } from "#built/store/task-record.js";
import { Text } from "./text.js";

export const ErrorText = ({ error: { message, stack } }: { error: ErrorReport }) => (
  <>
    <p class="prose">
      <Text>{message}</Text>
    </p>
    {stack !== message && (
      <details>
        <summary>Stack</summary>
        <pre class="code">
          <Text>{stack}</Text>
        </pre>
      </details>
    )}
  </>
);
