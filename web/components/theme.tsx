import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Sent to the window when the colours change, for whatever has drawn them into a canvas. */
export const THEME_EVENT = "themechange";

/** Switches between light and dark. Until it is used, the system decides. */
export function ThemeButton({ storage }: { storage?: Storage }): VNode {
  const root = document.documentElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  useLayoutEffect(() => {
    const chosen = storage?.getItem("theme");
    if (chosen) root.dataset.theme = chosen;
    systemIsDark.addEventListener("change", () => dispatchEvent(new Event(THEME_EVENT)));
  }, []);
  const flip = (): void => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
    root.dataset.theme = dark ? "light" : "dark";
    storage?.setItem("theme", root.dataset.theme);
    dispatchEvent(new Event(THEME_EVENT));
  };
  return (
    <button class="quiet repeats" aria-label="Switch theme" title="Switch theme" onClick={flip}>
      ◐
    </button>
  );
}
