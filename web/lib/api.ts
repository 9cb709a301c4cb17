// Calls the lab's HTTP API.

import type { Config, Run, Tracked } from "./types";

interface Failure {
  error: { message: string };
}

export async function fetchText(url: string, body?: object): Promise<string> {
  const response = await fetch(url, body && { method: "POST", body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error((JSON.parse(text) as Failure).error.message);
  return text;
}

export async function stream<Piece>(method: string, request: object): Promise<Piece[]> {
  const lines = (await fetchText(`/api/v1/${method}`, request)).split("\n").filter(Boolean);
  return lines.map((line) => {
    const piece = JSON.parse(line) as Partial<Failure>;
    if (piece.error) throw new Error(piece.error.message);
    return piece as Piece;
  });
}

export async function call<Response>(method: string, request: object = {}): Promise<Response> {
  return JSON.parse(await fetchText(`/api/v1/${method}`, request)) as Response;
}

/** Joins the lists of a stream's pieces. The first has all other fields. */
export async function gather<Whole extends object>(
  method: string,
  request: object,
): Promise<Whole> {
  const [whole = {}, ...rest] = await stream<Record<string, unknown>>(method, request);
  for (const [name, value] of Object.entries(whole)) {
    if (Array.isArray(value)) whole[name] = value.concat(...rest.map((piece) => piece[name]));
  }
  return whole as Whole;
}

export async function all<Item>(
  method: string,
  list: string,
  request: object = {},
): Promise<Item[]> {
  const items: Item[] = [];
  let token = "";
  do {
    const page = await call<Record<string, unknown>>(method, {
      ...request,
      page_size: 1000,
      page_token: token,
    });
    items.push(...(page[list] as Item[]));
    token = page.next_page_token as string;
  } while (token);
  return items;
}

/** The project's perflab.toml as the lab has stored it, or else as it was last run in full. */
export async function configOf(project: string): Promise<Config | undefined> {
  const { config } = await call<Tracked>("Tracking/GetTracked", { project });
  if (config.suites.length > 0) return config;
  const { runs } = await call<{ runs: Run[] }>("Controller/ListRuns", { project });
  return (runs.find((run) => run.request.priority !== "PRIORITY_INVESTIGATION") ?? runs[0])?.request
    .config;
}
