// The cards on scaling, saves and the leader.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";

import { nameIn } from "../api/methods.ts";
import { clockTime, count, duration, sentence } from "../ui/format.ts";
import { ContainerName } from "../ui/names.tsx";
import { Badge, Card, Fact } from "../ui/parts.tsx";
import { oldestSave, toneOfSaveAge } from "./saves.ts";

export function Scaling({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  const {
    verdict = "",
    desiredWorkers = 0,
    advisedWorkers = 0,
    byHand,
    blocker,
  } = mesh.scaling ?? {};
  return (
    <Card
      title="Autoscaler"
      span={12}
      aside={byHand === true && <Badge tone="accent">Set by hand</Badge>}
    >
      <p class="verdict">{sentence(verdict)}</p>
      <dl class="figures">
        <Fact label="Running">{count(mesh.workers.length)}</Fact>
        <Fact label="Desired">{count(desiredWorkers)}</Fact>
        <Fact label="Load calls for">{count(advisedWorkers)}</Fact>
      </dl>
      {blocker !== undefined && (
        <p>
          More workers would not relieve{" "}
          <ContainerName name={nameIn(mesh.names, blocker.container)} />.
        </p>
      )}
    </Card>
  );
}

export function Saves({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  const oldest = oldestSave(mesh);
  const {
    flushSeconds = 0,
    sinceUnixMs = 0,
    entitiesWritten = 0,
    playersWritten = 0,
  } = mesh.saves ?? {};
  const tone = toneOfSaveAge(mesh, oldest?.saveAgeSeconds ?? 0);
  const standing =
    tone === "plain" ? <Badge tone="good">Keeping up</Badge> : <Badge tone={tone}>Behind</Badge>;
  return (
    <Card title="Saves" span={12} aside={oldest !== undefined && standing}>
      <dl class="facts">
        <Fact label="Saved every">{duration(flushSeconds)}</Fact>
        {oldest !== undefined && (
          <Fact label="Oldest">{`${duration(oldest.saveAgeSeconds)} ago, on ${oldest.id}`}</Fact>
        )}
        <Fact label="Entities written">{count(Number(entitiesWritten))}</Fact>
        <Fact label="Players written">{count(Number(playersWritten))}</Fact>
        {Number(sinceUnixMs) > 0 && (
          <Fact label="Counted since">{clockTime(Number(sinceUnixMs))}</Fact>
        )}
      </dl>
    </Card>
  );
}

export function Leader({ mesh }: { mesh: GetStateResponse }): JSX.Element | null {
  const { leader } = mesh;
  if (leader === undefined) return null;
  const standing = mesh.inDoubt ? (
    <Badge tone="warning">In doubt</Badge>
  ) : (
    <Badge tone="good">Leading</Badge>
  );
  return (
    <Card title="Leader" span={4} aside={standing}>
      <dl class="facts">
        <Fact label="Address">
          <code>{leader.grpcAddress}</code>
        </Fact>
        <Fact label="Has led for">
          {duration((Number(mesh.unixMs) - Number(leader.sinceUnixMs)) / 1000)}
        </Fact>
        <Fact label="Store">{leader.store === "sqlite" ? "SQLite" : "PostgreSQL"}</Fact>
        <Fact label="Version">{leader.version}</Fact>
      </dl>
    </Card>
  );
}
