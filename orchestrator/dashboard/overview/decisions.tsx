// The planner's latest decisions, each with its reason.

import type { Decision } from "@proto/history";
import type { JSX } from "preact";

import { call } from "../api/client.ts";
import { nameIn, type Names } from "../api/methods.ts";
import { usePoll } from "../api/polling.ts";
import { capitalised, clockTime, plural, sentence } from "../ui/format.ts";
import { ContainerName, WorkerName } from "../ui/names.tsx";
import { Badge, Empty } from "../ui/parts.tsx";

const MAX_IN_PANEL = 8;

function Headline({ decision, names }: { decision: Decision; names: Names }): JSX.Element {
  const { kind, container, containers, from, to, outcome } = decision;
  const aboutWorkers = kind !== "scale" && kind !== "policy";
  const party = (name: string) => (aboutWorkers ? <WorkerName name={name} /> : <span>{name}</span>);
  return (
    <div class="headline">
      <b>{capitalised(kind)}</b>
      {container !== "" && <ContainerName name={nameIn(names, container)} />}
      {container === "" && containers > 0 && <span>{plural(containers, "container")}</span>}
      {from !== "" && party(from)}
      {to !== "" && <span class="muted">to</span>}
      {to !== "" && party(to)}
      {outcome === "moving" && <Badge tone="accent">Moving</Badge>}
      {outcome === "called off" && <Badge tone="warning">Called off</Badge>}
    </div>
  );
}

/** All of them, or those about one container or one worker. */
export function Decisions({
  container,
  worker,
}: {
  container?: string;
  worker?: string;
}): JSX.Element {
  const { value, error } = usePoll(() => call("ListDecisions", { container }), 2000);
  if (value === undefined)
    return <Empty>{error === undefined ? "Loading…" : sentence(error.message)}</Empty>;
  const decisions = value.decisions
    .filter(({ from, to }) => worker === undefined || from === worker || to === worker)
    .slice(0, (container ?? worker) === undefined ? undefined : MAX_IN_PANEL);
  if (decisions.length === 0) return <p class="muted">None lately.</p>;
  return (
    <ol class="log" aria-label="Latest decisions" tabIndex={0}>
      {decisions.map((decision) => (
        <li key={decision.sequence}>
          <time>{clockTime(Number(decision.unixMs))}</time>
          <div>
            <Headline decision={decision} names={value.names} />
            <p class="muted">{sentence(decision.reason)}</p>
          </div>
        </li>
      ))}
    </ol>
  );
}
