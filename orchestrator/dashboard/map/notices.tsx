// Says why the map is empty, incomplete or out of date.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";

import { view } from "../app/navigation.tsx";
import { decimal, duration } from "../ui/format.ts";
import { Notice } from "../ui/parts.tsx";
import type { Scene } from "./draw/scene.ts";
import { silentWorkers, STALE_SECONDS } from "./model/silence.ts";

function whyEmpty({ slice }: Scene): string | undefined {
  const { scope } = view.value;
  if (slice.order.length > 0) return undefined;
  if (slice.extent !== undefined) {
    return `No container is at this height. They reach from ${decimal(slice.lowest)} to ${decimal(slice.highest)} m.`;
  }
  return scope === ""
    ? "No container is in use. Cells appear here when an entity wants them."
    : `The instance ${scope} is not in use.`;
}

function whyStale(mesh: GetStateResponse, { frame }: Scene): string | undefined {
  const lagSeconds = (Number(mesh.unixMs) - Number(frame.sent.unixMs)) / 1000;
  if (lagSeconds > STALE_SECONDS && !document.hidden)
    return `This map is ${duration(lagSeconds)} old.`;
  const silent = silentWorkers(frame);
  if (silent.length === 0) return undefined;
  return `Costs and entities are missing or out of date for ${silent.join(", ")}.`;
}

export function MapNotices({ mesh, scene }: { mesh: GetStateResponse; scene: Scene }): JSX.Element {
  const notes = [
    mesh.workers.length === 0 ? "The mesh has no workers, so nothing is simulated." : undefined,
    whyEmpty(scene),
    whyStale(mesh, scene),
    scene.frame.sent.costs?.truncated === true && scene.colour !== "owner"
      ? "Workers report only their heaviest containers, so some light ones look empty."
      : undefined,
  ];
  return (
    <div class="map-notices">
      {notes.map((note) => note !== undefined && <Notice tone="warning">{note}</Notice>)}
    </div>
  );
}
