// Asks a question again and again, while a component shows the answer and the tab is visible.

import { useEffect, useState } from "preact/hooks";

import { type ApiError, asApiError } from "./client.ts";

export interface Polled<T> {
  /** The latest answer, which outlasts errors. */
  readonly value?: T;
  /** When that came, by Date.now(). */
  readonly answeredAt?: number;
  /** Of the latest try. */
  readonly error?: ApiError;
}

type Question<T> = (last: T | undefined) => Promise<T>;

const hurry = new EventTarget();

/** Has every poll ask at once, as after an action. */
export function refreshAll(): void {
  hurry.dispatchEvent(new Event("refresh"));
}

document.addEventListener("visibilitychange", refreshAll);

function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      hurry.removeEventListener("refresh", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    hurry.addEventListener("refresh", wake);
  });
}

async function askOnce<T>(question: Question<T>, last: Polled<T>): Promise<Polled<T>> {
  try {
    return { value: await question(last.value), answeredAt: Date.now() };
  } catch (error) {
    return { ...last, error: asApiError(error) };
  }
}

/**
 * One question is out at a time, so a slow orchestrator is asked less often. `question` is that of
 * the first render: give the component a `key`, or read a store, to ask another.
 */
export function usePoll<T>(question: Question<T>, periodMs: number): Polled<T> {
  const [polled, setPolled] = useState<Polled<T>>({});
  useEffect(() => {
    const life = new AbortController();
    const poll = async (): Promise<void> => {
      let last: Polled<T> = {};
      while (!life.signal.aborted) {
        if (!document.hidden) {
          last = await askOnce(question, last);
          setPolled(last);
        }
        await pause(periodMs);
      }
    };
    void poll();
    return () => life.abort();
  }, []);
  return polled;
}
