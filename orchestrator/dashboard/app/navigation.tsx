// Keeps the view and the browser's address in step.

import type { ComponentChildren, JSX } from "preact";

import { Store, useStore } from "../../../common/web/store.ts";
import { linkTo, parseView, type View } from "./view.ts";

export const view = new Store(parseView(location.pathname, location.search));

addEventListener("popstate", () => {
  view.set(parseView(location.pathname, location.search));
});

/** Changes the view, as a step that Back undoes. */
export function go(change: Partial<View>): void {
  const next = { ...view.value, ...change };
  if (linkTo(next) === linkTo(view.value)) return;
  history.pushState(null, "", linkTo(next));
  view.set(next);
}

/** Changes the view without a step in the history, as for a pan. */
export function adjust(change: Partial<View>): void {
  const next = { ...view.value, ...change };
  history.replaceState(null, "", linkTo(next));
  view.set(next);
}

export function closePanel(): void {
  go({ container: "", worker: "" });
}

interface LinkProps {
  to: Partial<View>;
  class?: string;
  current?: boolean;
  children: ComponentChildren;
}

/** A real link, which a plain click follows without loading the page again. */
export function Link({ to, current, children, ...rest }: LinkProps): JSX.Element {
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  };
  const href = linkTo({ ...useStore(view), ...to });
  return (
    <a {...rest} href={href} aria-current={current === true ? "page" : undefined} onClick={follow}>
      {children}
    </a>
  );
}
