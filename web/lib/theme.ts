import { h } from "./dom";

/** Switches between light and dark. Until it is used, the system decides. */
export function themeButton(storage?: Storage): HTMLElement {
  const root = document.documentElement;
  const chosen = storage?.getItem("theme");
  if (chosen) root.dataset.theme = chosen;
  const flip = (): void => {
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    storage?.setItem("theme", root.dataset.theme);
    dispatchEvent(new Event("resize")); // Charts draw themselves anew.
  };
  return h(
    "button",
    { class: "quiet", onclick: flip, "aria-label": "Switch theme", title: "Switch theme" },
    "◐",
  );
}
