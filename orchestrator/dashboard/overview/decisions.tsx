// The planner's latest decisions, each with its reason.

import type { JSX } from "preact";

import { call } from "../api/client.ts";
import { nameIn, type Names } from "../api/methods.ts";
import { type Batch, batchesOf } from "../api/passes.ts";
import { usePoll } from "../api/polling.ts";
import { capitalised, clockTime, plural, sentence } from "../ui/format.ts";
import { ContainerName, ContainerNames, WorkerName } from "../ui/names.tsx";
import { Badge, Empty } from "../ui/parts.tsx";

const MAX_ASKED = 300;
const MAX_IN_PANEL = 8;

function Headline({ batch, names }: { batch: Batch; names: Names }): JSX.Element {
  const { kind, from, to, outcome } = batch.decision;
  const [container] = batch.total === 1 ? batch.containers : [];
  const aboutWorkers = kind !== "scale" && kind !== "policy";
  const party = (name: string) => (aboutWorkers ? <WorkerName name={name} /> : <span>{name}</span>);
  return (
    <div class="headline">
      <b>{capitalised(kind)}</b>
      {container !== undefined && <ContainerName name={nameIn(names, container)} />}{" "}
      {container === undefined && batch.total > 0 && (
        <span>{plural(batch.total, "container")}</span>
      )}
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
  const { value, error } = usePoll(
    () => call("ListDecisions", { container, limit: MAX_ASKED }),
    2000,
  );
  if (value === undefined)
    return <Empty>{error === undefined ? "Loading…" : sentence(error.message)}</Empty>;
  const batches = batchesOf(value.decisions)
    .filter(
      ({ decision: { from, to } }) => worker === undefined || from === worker || to === worker,
    )
    .slice(0, (container ?? worker) === undefined ? undefined : MAX_IN_PANEL);
  if (batches.length === 0) return <p class="muted">None lately.</p>;
  return (
    <ol class="log" aria-label="Latest decisions" tabIndex={0}>
      {batches.map((batch) => (
        <li key={batch.decision.sequence}>
          <time>{clockTime(Number(batch.decision.unixMs))}</time>
          <div>
            <Headline batch={batch} names={value.names} />
            <p class="muted">
              {sentence(batch.decision.reason)}{" "}
              {batch.containers.length > 1 && (
                <ContainerNames
                  names={batch.containers.map((id) => nameIn(value.names, id))}
                  most={2}
                />
              )}
            </p>
          </div>
        </li>
      ))}
    </ol>
  );
}
