// Whether what the page shows can be trusted, and if not, why.

import type { Polled } from "../api/polling.ts";
import type { Tone } from "../ui/tone.ts";

export interface Connection {
  readonly label: "Connecting" | "Live" | "Stale" | "Standby" | "Disconnected" | "Failing";
  readonly tone: Tone;
  /** Empty while there is nothing to worry about. */
  readonly explanation: string;
}

const STALE_MS = 4000;

/** `waitingSince` is when the page last had reason to expect an answer soon. */
export function judgeConnection(
  polled: Polled<unknown>,
  waitingSince: number,
  now: number,
): Connection {
  const { error, answeredAt } = polled;
  if (error?.code === "UNREACHABLE") {
    const explanation = "The orchestrator does not answer. The page keeps trying.";
    return { label: "Disconnected", tone: "danger", explanation };
  }
  if (error?.code === "UNAVAILABLE") {
    const explanation =
      "This orchestrator is not leading. Open the leader's address, or wait until this one takes over.";
    return { label: "Standby", tone: "warning", explanation };
  }
  if (error !== undefined) {
    return {
      label: "Failing",
      tone: "danger",
      explanation: `The orchestrator says: ${error.message}`,
    };
  }
  if (now - Math.max(answeredAt ?? 0, waitingSince) > STALE_MS) {
    return { label: "Stale", tone: "warning", explanation: "The orchestrator is slow to answer." };
  }
  if (answeredAt === undefined) return { label: "Connecting", tone: "plain", explanation: "" };
  if (now - answeredAt > STALE_MS) {
    return { label: "Connecting", tone: "plain", explanation: "The page is catching up." };
  }
  return { label: "Live", tone: "good", explanation: "" };
}
