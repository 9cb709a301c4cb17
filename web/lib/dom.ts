// Builds elements. Strings always become text, never markup.

export type Child = Node | string | false | null | undefined | Child[];
type Listener = (event: Event) => void;
export type Attributes = Record<string, string | number | boolean | undefined | Listener>;

function nodesOf(children: Child[]): (Node | string)[] {
  return children.flatMap((child) =>
    Array.isArray(child) ? nodesOf(child) : child ? [child] : [],
  );
}

function dress<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return dress(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces an element's content. Whatever had the focus gets it back, if it has a twin there. */
export function fill(element: Element, ...children: Child[]): void {
  const focusable = "a, button, input, select, [tabindex]";
  const identity = (one: Element): string =>
    [
      one.tagName,
      one.getAttribute("href"),
      one.getAttribute("aria-label") ?? one.textContent,
    ].join();
  const focused = document.activeElement;
  const wanted = focused && element.contains(focused) ? identity(focused) : undefined;
  element.replaceChildren(...nodesOf(children));
  if (wanted === undefined) return;
  [...element.querySelectorAll<HTMLElement>(focusable)]
    .find((one) => identity(one) === wanted)
    ?.focus({ preventScroll: true });
}

export function save(name: string, text: string): void {
  const url = URL.createObjectURL(new Blob([text]));
  h("a", { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}
