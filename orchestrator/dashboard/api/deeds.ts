// What operators can do. Each resolves to a sentence on what came of it.

import { duration, plural, sentence } from "../ui/format.ts";
import { call } from "./client.ts";

export async function hold(container: string, seconds: number): Promise<string> {
  await call("Hold", { container, seconds });
  return `Holding ${container} for ${duration(seconds)}.`;
}

export async function release(container: string): Promise<string> {
  const { holds } = await call("Release", { container });
  const holders = holds.map(({ worker }) => worker).join(", ");
  return `Released ${container}.` + (holders === "" ? "" : ` It is still held by ${holders}.`);
}

export async function move(container: string, worker: string): Promise<string> {
  const { moves } = await call("Move", { container, worker });
  if (moves.length === 0) return `${container} is on ${worker} already.`;
  const company =
    moves.length > 1 ? `, with ${plural(moves.length - 1, "container")} bound to it` : "";
  return `Moving ${container} to ${worker}${company}.`;
}

export async function pin(container: string, worker: string): Promise<string> {
  const { delay } = await call("Pin", { container, worker });
  return `Pinned ${container} to ${worker}. ${sentence(delay)}`;
}

export async function unpin(container: string): Promise<string> {
  const { filePin } = await call("Unpin", { container });
  return (
    `Unpinned ${container}.` + (filePin === "" ? "" : ` The world file pins it to ${filePin}.`)
  );
}

export async function drain(worker: string): Promise<string> {
  await call("Drain", { worker });
  return `Draining ${worker}.`;
}

export async function setPolicy(policy: string): Promise<string> {
  await call("SetPolicy", { policy });
  return `The policy is now ${policy}.`;
}

export async function rebalance(): Promise<string> {
  const { moves } = await call("Rebalance", {});
  return moves.length === 0
    ? "The pass moved nothing."
    : `Started ${plural(moves.length, "move")}.`;
}

export async function setVerbose(verbose: boolean): Promise<string> {
  const { unanswered } = await call("SetDiagnostics", { verbose });
  const late =
    unanswered.length === 0 ? "" : ` ${unanswered.join(", ")} will follow when next heard.`;
  return `Verbose diagnostics are ${verbose ? "on" : "off"}.${late}`;
}
