import type { VNode } from "preact";
import type { Health } from "proto/tracking";
import { count } from "../lib/format";
import { Message } from "../components/layout";

// By the first word of a key, as analyzer/alerts/silence.cc makes it.
const KINDS: Record<string, string> = {
  benchmark: "silent benchmark",
  platform: "silent platform",
  lane: "silent platform",
};

function summaryOf(silences: Health["silences"]): string {
  const kinds = silences.map(({ key }) => KINDS[key.split(" ")[0] ?? ""] ?? "fault");
  return [...new Set(kinds)]
    .map((kind) => count(kinds.filter((one) => one === kind).length, kind))
    .join(", ");
}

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
      <summary>⚠ {summaryOf(silences)}</summary>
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
