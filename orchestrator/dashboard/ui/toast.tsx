// Tells the operator, for a few seconds, what came of an action.

import type { JSX } from "preact";

import { Store, useStore } from "../../../common/web/store.ts";
import { Icon } from "./icons.tsx";

const SHOWN_MS = 6000;
const message = new Store("");
let timer: number | undefined;

export function announce(text: string): void {
  clearTimeout(timer);
  message.set(text);
  timer = window.setTimeout(() => message.set(""), SHOWN_MS);
}

export function Toast(): JSX.Element {
  const text = useStore(message);
  return (
    <div class="toast-anchor" role="status">
      {text !== "" && (
        <p class="toast">
          <Icon name="check" />
          {text}
        </p>
      )}
    </div>
  );
}
