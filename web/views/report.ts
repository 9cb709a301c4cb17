import { call } from "../lib/api";
import { h } from "../lib/dom";
import { decorate } from "../report/decorate";

/** A report of the analyzer's, which has escaped all that users wrote. */
export async function loadReport(
  request: object,
): Promise<{ title: string; element: HTMLElement }> {
  const { title, body } = await call<{ title: string; body: string }>("Analyzer/GetReport", {
    ...request,
    style: "STYLE_HTML",
  });
  const element = h("div", { class: "report" }, [
    ...new DOMParser().parseFromString(body, "text/html").body.childNodes,
  ]);
  decorate(element);
  return { title, element };
}
