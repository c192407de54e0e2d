// A modal dialog that asks before an action, and stays open to show a refusal.

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { type Deed, useAction } from "../api/action.ts";
import { Refusal } from "./parts.tsx";

interface ConfirmProps {
  title: string;
  /** The label of the button that goes ahead. */
  verb: string;
  drastic?: boolean;
  disabled?: boolean;
  deed: Deed;
  onClose: () => void;
  children: ComponentChildren;
}

export function Confirm(props: ConfirmProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const action = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <h2>{props.title}</h2>
      <div class="dialog-body">{props.children}</div>
      <Refusal text={action.refusal} />
      <footer>
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button
          type="button"
          class={props.drastic === true ? "solid danger" : "solid accent"}
          disabled={props.disabled}
          aria-busy={action.busy}
          onClick={() => action.run(props.deed, close)}
        >
          {props.verb}
        </button>
      </footer>
    </dialog>
  );
}
