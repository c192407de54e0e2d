// How much attention a thing asks for. Each tone is a class of the style sheet.

export type Tone = "plain" | "accent" | "good" | "warning" | "danger";

const WARNING_SHARE = 0.7;
const DANGER_SHARE = 0.9;

/** For a share of a worker's capacity. */
export function toneOfLoad(share: number): Tone {
  if (share >= DANGER_SHARE) return "danger";
  return share >= WARNING_SHARE ? "warning" : "accent";
}

/** For the state of a worker or a gateway. */
export function toneOfState(state: string): Tone {
  if (state === "ready") return "good";
  return state === "draining" || state === "stopping" ? "warning" : "danger";
}
