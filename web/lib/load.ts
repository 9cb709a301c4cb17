// Loads what a view shows, and keeps it up to date.

import { createContext } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Unreachable } from "./api";

const SECONDS_TO_RETRY = 3;
// However large a lab is, an open page leaves it this much rest for each second of work.
const REST_FOR_WORK = 5;

export interface Loading<Data> {
  /** It stays while newer data loads, so that nothing on the page jumps. */
  data?: Data;
  /** Set only without data. */
  error?: Error;
  /** True while `data` is for earlier inputs. */
  outdated: boolean;
  reload: () => Promise<void>;
}

/** Is told whenever an update fails, and with nothing whenever one works. */
export const UpdateListener = createContext<(source: object, error?: Error) => void>(() => {});

/**
 * Calls `load` whenever `inputs` change, and again after as many seconds as `every` gives. Data
 * that is equal to the last keeps its identity.
 */
export function useLoad<Data>(
  load: (previous?: Data) => Promise<Data>,
  inputs: unknown[],
  every: (data: Data) => number | false = () => false,
): Loading<Data> {
  const key = JSON.stringify(inputs);
  const [shown, setShown] = useState<{ key?: string; data?: Data; error?: Error }>({});
  const latest = useRef(shown);
  const reload = useRef(() => Promise.resolve());
  const report = useContext(UpdateListener);

  useLayoutEffect(() => {
    let timer = 0;
    let turn = 0;
    const show = (next: typeof shown): void => setShown((latest.current = { key, ...next }));
    const wait = (seconds: number | false): void => {
      if (!seconds) return;
      timer = setTimeout(() => (document.hidden ? wait(1) : void update()), 1000 * seconds);
    };
    const update = async (): Promise<void> => {
      const own = ++turn;
      clearTimeout(timer);
      const { data: previous } = latest.current;
      const isUpdate = latest.current.key === key && previous !== undefined;
      try {
        const started = performance.now();
        const data = await load(previous);
        if (own !== turn) return;
        report(latest);
        const isSame =
          isUpdate && (data === previous || JSON.stringify(data) === JSON.stringify(previous));
        if (!isSame) show({ data });
        const seconds = every(data);
        wait(seconds && Math.max(seconds, (REST_FOR_WORK * (performance.now() - started)) / 1000));
      } catch (error) {
        if (own !== turn) return;
        if (isUpdate) report(latest, error as Error);
        else show({ error: error as Error });
        wait((isUpdate || error instanceof Unreachable) && SECONDS_TO_RETRY);
      }
    };
    reload.current = update;
    void update();
    return () => {
      turn++;
      clearTimeout(timer);
      report(latest);
    };
  }, [key]);

  return { ...shown, outdated: shown.key !== key, reload: () => reload.current() };
}
