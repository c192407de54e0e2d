// Light or dark, and the design tokens as values that a canvas can use.

import { Store } from "../../../common/web/store.ts";

export interface Theme {
  readonly dark: boolean;
  readonly font: string;
  readonly page: string;
  readonly surface: string;
  readonly line: string;
  readonly text: string;
  readonly muted: string;
  readonly accent: string;
  readonly warning: string;
  readonly danger: string;
}

const STORAGE_KEY = "tessera.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

// A variable's value keeps its light-dark(), which only a property's computed value resolves.
function colourOf(token: string): string {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(${token})`;
  const colour = getComputedStyle(probe).color;
  probe.remove();
  return colour;
}

function applyTheme(): Theme {
  const chosen = localStorage.getItem(STORAGE_KEY);
  const dark = chosen === null ? systemIsDark.matches : chosen === "dark";
  document.documentElement.setAttribute("data-theme", dark ? "dark" : "light");
  return {
    dark,
    font: getComputedStyle(document.body).fontFamily,
    page: colourOf("--page"),
    surface: colourOf("--surface"),
    line: colourOf("--line"),
    text: colourOf("--text"),
    muted: colourOf("--text-muted"),
    accent: colourOf("--accent"),
    warning: colourOf("--warning"),
    danger: colourOf("--danger"),
  };
}

export const theme = new Store(applyTheme());

systemIsDark.addEventListener("change", () => {
  theme.set(applyTheme());
});

/** Going back to the system's scheme forgets the choice, so the page follows the system again. */
export function toggleTheme(): void {
  const dark = !theme.value.dark;
  if (dark === systemIsDark.matches) localStorage.removeItem(STORAGE_KEY);
  else localStorage.setItem(STORAGE_KEY, dark ? "dark" : "light");
  theme.set(applyTheme());
}
