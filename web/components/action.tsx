// Work that a person starts. It is done once, and they are told what came of it.

import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { Problem } from "./layout";

export interface Action {
  /** Does nothing while earlier work is under way. `work` may give a word on its success. */
  start: (work: () => Promise<string | void>) => void;
  outcome: VNode;
}

export function useAction(): Action {
  const underWay = useRef(false);
  const [state, setState] = useState<{ busy?: boolean; said?: string; error?: Error }>({});
  const start: Action["start"] = (work) => {
    if (underWay.current) return;
    underWay.current = true;
    setState({ busy: true });
    work()
      .then(
        (said) => setState({ said: said ?? "" }),
        (error: Error) => setState({ error }),
      )
      .finally(() => (underWay.current = false));
  };
  const { busy, said, error } = state;
  const outcome = (
    <div class="outcome" role="status">
      {busy ? "Working…" : error ? <Problem text={error.message} /> : said}
    </div>
  );
  return { start, outcome };
}

/**
 * Quick work has ended by the second click of a double click, which would do it again, or hit the
 * button that has taken its place.
 */
export function ignoreDoubleClicks(): void {
  const ignore = (event: MouseEvent): void => {
    if (event.detail < 2 || !(event.target as Element).closest("button:not(.repeats)")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true });
}
