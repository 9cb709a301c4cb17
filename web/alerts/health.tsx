import type { VNode } from "preact";
import type { Health } from "proto/tracking";
import { Message } from "../parts/layout";

/** What has stopped reporting or working, in one line however much that is. */
export function Silences({ health }: { health?: Health }): VNode | null {
  const { silences = [] } = health ?? {};
  const [first] = silences;
  if (!first) return null;
  return silences.length === 1 ? (
    <p class="warning">
      ⚠ <Message text={first.text} />
    </p>
  ) : (
    <details class="warning">
      <summary>⚠ {silences.length} things have stopped reporting or working</summary>
      <ul>
        {silences.map(({ key, text }) => (
          <li key={key}>
            <Message text={text} />
          </li>
        ))}
      </ul>
    </details>
  );
}
