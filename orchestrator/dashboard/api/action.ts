// Runs what an operator asked for, and keeps the refusal if there is one.

import { useState } from "preact/hooks";

import { sentence } from "../ui/format.ts";
import { announce } from "../ui/toast.tsx";
import { asApiError, UNREACHABLE } from "./client.ts";
import { refreshAll } from "./polling.ts";

/** Resolves to a sentence on what came of it. */
export type Deed = () => Promise<string>;

export interface Action {
  readonly busy: boolean;
  /** Empty unless the latest deed failed. */
  readonly refusal: string;
  readonly run: (deed: Deed, onDone?: () => void) => void;
}

function describe(failure: unknown): string {
  const error = asApiError(failure);
  const doubt = error.code === UNREACHABLE ? " It may have acted all the same." : "";
  return sentence(error.message) + doubt;
}

export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState("");
  const attempt = async (deed: Deed, onDone?: () => void): Promise<void> => {
    setBusy(true);
    setRefusal("");
    try {
      announce(await deed());
      onDone?.();
    } catch (failure) {
      setRefusal(describe(failure));
    }
    setBusy(false);
    refreshAll();
  };
  return { busy, refusal, run: (deed, onDone) => void (busy || attempt(deed, onDone)) };
}
