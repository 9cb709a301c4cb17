// Calls the lab's HTTP API. Methods, requests and answers take their types from proto/.

import type { Admin } from "proto/admin";
import type { Analyzer } from "proto/analyzer";
import type { Controller } from "proto/controller";
import type { Tracking } from "proto/tracking";

type MethodsOf<Name extends string, Service> = {
  [Method in keyof Service & string as `${Name}/${Method}`]: Service[Method];
};
type Methods = MethodsOf<"Admin", Pick<Admin, "UpdateMachine">> &
  MethodsOf<"Analyzer", Analyzer> &
  MethodsOf<"Controller", Controller> &
  MethodsOf<"Tracking", Tracking>;
type Method = keyof Methods;

/** A request may leave out any field, at any depth. */
export type DeepPartial<Message> = Message extends object
  ? { [Field in keyof Message]?: DeepPartial<Message[Field]> }
  : Message;
type RequestOf<Name extends Method> = DeepPartial<Parameters<Methods[Name]>[0]>;
type AnswerOf<Name extends Method> = Awaited<ReturnType<Methods[Name]>>;
type PieceOf<Name extends Method> =
  ReturnType<Methods[Name]> extends AsyncIterable<infer Piece> ? Piece : never;

interface Failure {
  error?: { message: string };
}

/** The lab could not be asked, so the same request may work later. */
export class Unreachable extends Error {}

async function send(url: string, body?: object): Promise<{ response: Response; text: string }> {
  try {
    const response = await fetch(url, body && { method: "POST", body: JSON.stringify(body) });
    return { response, text: await response.text() };
  } catch {
    throw new Unreachable("The lab does not answer. It may be stopped, or the network is down.");
  }
}

export async function fetchJson<Answer>(url: string): Promise<Answer> {
  return JSON.parse(await fetchText(url)) as Answer;
}

async function fetchText(url: string, body?: object): Promise<string> {
  const { response, text } = await send(url, body);
  if (response.ok) return text;
  // Without a token, every page is the sign-in form.
  if (response.status === 401) location.reload();
  if (!response.headers.get("content-type")?.includes("json"))
    throw new Unreachable(`The lab does not answer; a proxy before it says ${response.status}.`);
  const message = (JSON.parse(text) as Failure).error?.message;
  throw response.status > 500 ? new Unreachable(message) : new Error(message);
}

export async function call<Name extends Method>(
  method: Name,
  request: RequestOf<Name>,
): Promise<AnswerOf<Name>> {
  return JSON.parse(await fetchText(`api/v1/${method}`, request)) as AnswerOf<Name>;
}

export async function stream<Name extends Method>(
  method: Name,
  request: RequestOf<Name>,
): Promise<PieceOf<Name>[]> {
  const lines = (await fetchText(`api/v1/${method}`, request)).split("\n").filter(Boolean);
  return lines.map((line) => {
    const piece = JSON.parse(line) as Failure;
    if (piece.error) throw new Error(piece.error.message);
    return piece as PieceOf<Name>;
  });
}

/** Joins the lists of several answers. The first has all other fields. */
function joined<Whole>([first, ...rest]: Whole[]): Whole {
  const whole = first as Record<string, unknown>;
  for (const [name, value] of Object.entries(whole)) {
    if (Array.isArray(value)) whole[name] = value.concat(...rest.map((one) => one[name as never]));
  }
  return whole as Whole;
}

export async function gather<Name extends Method>(
  method: Name,
  request: RequestOf<Name>,
): Promise<PieceOf<Name>> {
  return joined(await stream(method, request));
}

export async function allPages<Name extends Method & `${string}/List${string}`>(
  method: Name,
  request: RequestOf<Name>,
): Promise<AnswerOf<Name>> {
  const pages: AnswerOf<Name>[] = [];
  let page_token = "";
  do {
    const page = await call(method, { ...request, page_size: 1000, page_token });
    pages.push(page);
    page_token = (page as { next_page_token: string }).next_page_token;
  } while (page_token);
  return joined(pages);
}
