// The small parts that every view is made of.

import { type Attributes, type Child, fill, h } from "./dom";
import { word } from "./format";

const POLL_MILLISECONDS = 1500;

export function heading(text: string, ...beside: Child[]): HTMLElement {
  document.title = `${text} - perflab`;
  return h("div", { class: "heading" }, h("h1", {}, text), beside);
}

export function section(name: string, ...content: Child[]): HTMLElement {
  return h("section", {}, h("h2", {}, name), content);
}

export function field(name: string, control: HTMLElement, wide = false): HTMLElement {
  return h("label", { class: wide && "wide" }, name, control);
}

export function toggle(name: Child, checked: boolean, change: (on: boolean) => void): HTMLElement {
  const box = h("input", { type: "checkbox", checked, onchange: () => change(box.checked) });
  return h("label", { class: "toggle" }, box, name);
}

/** Each option is a value, or a value and its name. */
export function choice(
  options: (string | [string, string])[],
  chosen: string,
  change: (value: string) => void,
): HTMLSelectElement {
  const select = h(
    "select",
    { onchange: () => change(select.value) },
    options.map((option) => {
      const [value, name] = typeof option === "string" ? [option, option] : option;
      return h("option", { value, selected: value === chosen }, name);
    }),
  );
  return select;
}

export function suggestions(id: string, options: [string, string?][]): HTMLElement {
  return h(
    "datalist",
    { id },
    options.map(([value, name]) => h("option", { value }, name)),
  );
}

/** A title that starts with ">" is of figures. */
export function table(name: string, titles: Child[], rows: Child[][]): HTMLElement {
  const side = (at: number): Attributes => {
    const own = titles[at];
    return { class: typeof own === "string" && own.startsWith(">") && "right" };
  };
  return h(
    "div",
    { class: "table", tabindex: 0, role: "group", "aria-label": name },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          titles.map((own, at) =>
            h("th", side(at), typeof own === "string" ? own.replace(/^>/, "") : own),
          ),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((row) =>
          h(
            "tr",
            {},
            row.map((own, at) => h("td", side(at), own)),
          ),
        ),
      ),
    ),
  );
}

export function facts(pairs: [string, Child][]): HTMLElement {
  return h(
    "dl",
    { class: "facts" },
    pairs.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}

/** Of one of the API's enums. */
export function badge(value: string): HTMLElement {
  return h("span", { class: `badge ${word(value)}` }, word(value));
}

export function empty(what: string, ...commands: string[]): HTMLElement {
  return h(
    "div",
    { class: "card empty" },
    h("p", {}, what),
    commands.map((one) => h("pre", { tabindex: 0 }, one)),
  );
}

export function problem(error: unknown): HTMLElement {
  return h(
    "p",
    { class: "problem", role: "alert" },
    error instanceof Error ? error.message : String(error),
  );
}

/** A listener that does `work`, and says in `status` what came of it. */
export function acting(
  status: Element,
  work: () => Promise<string | void>,
): (event?: Event) => void {
  return (event) => {
    event?.preventDefault();
    work().then(
      (said) => fill(status, said || ""),
      (error: unknown) => fill(status, problem(error)),
    );
  };
}

/** Shows what `load` gives, again whenever it changes, until it `hasEnded`. */
export async function live<Data>(
  load: () => Promise<Data>,
  show: (data: Data) => Child,
  hasEnded: (data: Data) => boolean = () => false,
): Promise<HTMLElement> {
  const trouble = h("div");
  const content = h("div");
  let shown = "";
  const again = (): void => {
    setTimeout(
      document.hidden ? again : acting(trouble, () => refresh().catch(retry)),
      POLL_MILLISECONDS,
    );
  };
  const retry = (error: unknown): never => {
    again();
    throw error;
  };
  const refresh = async (): Promise<void> => {
    const data = await load();
    const now = JSON.stringify(data);
    if (now !== shown) fill(content, show(data));
    shown = now;
    if (!hasEnded(data)) again();
  };
  await refresh();
  return h("div", {}, trouble, content);
}
