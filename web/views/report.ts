import { call } from "../lib/api";
import { h } from "../lib/dom";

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
  for (const figure of element.querySelectorAll("pre")) {
    if (!figure.textContent.startsWith("@@")) continue;
    const styles: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };
    figure.replaceChildren(
      ...figure.textContent
        .trimEnd()
        .split("\n")
        .map((line) => h("span", { class: `line ${styles[line.charAt(0)] ?? ""}` }, line)),
    );
  }
  return { title, element };
}
