// What a logged action's status code says of its effect.

// The caller stopped waiting, and the orchestrator may have gone on.
const UNSETTLED = ["CANCELLED", "DEADLINE_EXCEEDED", "UNKNOWN"];

export function effectOf(code: string): "done" | "unknown" | "refused" {
  if (code === "OK") return "done";
  return UNSETTLED.includes(code) ? "unknown" : "refused";
}
