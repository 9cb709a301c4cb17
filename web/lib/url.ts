// A view's whole state is in its URL, so that a link restores it.

export type Query = Record<string, string | string[] | undefined>;

export function param(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

export function params(name: string): string[] {
  return new URLSearchParams(location.search).getAll(name);
}

function merged(search: string, query: Query): string {
  const all = new URLSearchParams(search);
  for (const [name, value] of Object.entries(query)) {
    all.delete(name);
    for (const one of [value].flat()) if (one) all.append(name, one);
  }
  return all.size > 0 ? `?${all}` : "";
}

export function link(path: string, query: Query = {}): string {
  return path + merged("", query);
}

/** This view's URL with some changes. An empty value removes its name. */
export function here(changes: Query): string {
  return location.pathname + merged(location.search, changes);
}

export function remember(changes: Query): void {
  history.replaceState(null, "", here(changes));
}
