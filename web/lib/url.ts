// A view's whole state is in its URL. Paths are relative, so that they hold under any prefix.

import { useLayoutEffect, useReducer } from "preact/hooks";

/** An empty value leaves its name out. */
export type Query = Record<string, string | string[] | false | undefined>;

export function param(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

export function params(name: string): string[] {
  return new URLSearchParams(location.search).getAll(name);
}

/** "matrix", or "" for the home page. */
export function pageName(): string {
  return location.pathname.slice(location.pathname.lastIndexOf("/") + 1);
}

function merged(search: string, query: Query): string {
  const all = new URLSearchParams(search);
  for (const [name, value] of Object.entries(query)) {
    all.delete(name);
    for (const one of [value].flat()) if (one) all.append(name, one);
  }
  return all.size > 0 ? `?${all}` : "";
}

export function link(page: string, query: Query = {}): string {
  return `./${page}${merged("", query)}`;
}

/** This view's URL with some changes. */
export function here(changes: Query): string {
  return `./${pageName()}${merged(location.search, changes)}`;
}

/** Changes this view's state. Back undoes a change that is a `step`. */
export function change(changes: Query, { step = false } = {}): void {
  history[step ? "pushState" : "replaceState"](null, "", here(changes));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Never settles, so that whatever waits for it stays busy until the page is gone. */
export function leaveFor(url: string): Promise<never> {
  location.assign(url);
  return new Promise(() => {});
}

/** For the root of a page, which is then drawn again whenever the URL changes. */
export function useUrl(): void {
  const [, redraw] = useReducer<number, unknown>((count) => count + 1, 0);
  useLayoutEffect(() => {
    addEventListener("popstate", redraw);
    return () => removeEventListener("popstate", redraw);
  }, []);
}
