// What needs an operator's attention.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";

import { nameIn } from "../api/methods.ts";
import { percent, sentence } from "../ui/format.ts";
import { ContainerNames } from "../ui/names.tsx";
import { Notice } from "../ui/parts.tsx";

const MAX_OF_A_KIND = 3;

export function Alerts({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  const linked = (ids: string[]) => (
    <ContainerNames names={ids.map((id) => nameIn(mesh.names, id))} />
  );
  return (
    <div class="alerts span-12">
      {mesh.storeError !== "" && (
        <Notice tone="danger">
          <b>The store cannot be written, so saves and recovery wait.</b>{" "}
          {sentence(mesh.storeError)}
        </Notice>
      )}
      {mesh.inDoubt && (
        <Notice tone="warning">
          <b>This orchestrator may have lost the lead.</b> It has not reached the store lately.
        </Notice>
      )}
      {mesh.quarantined.length > 0 && (
        <Notice tone="danger">
          <b>Quarantined:</b> {linked(mesh.quarantined)}. Nothing there is simulated until you
          release it.
        </Notice>
      )}
      {mesh.hotSpots.slice(0, MAX_OF_A_KIND).map((spot) => (
        <Notice tone="warning">
          <b>No move can relieve {spot.worker}.</b> {percent(spot.utilization)} of it goes to{" "}
          {linked(spot.containers)}. {sentence(spot.reason)}
        </Notice>
      ))}
      {mesh.shutPortals.slice(0, MAX_OF_A_KIND).map(({ portal, pins }) => (
        <Notice tone="warning">
          <b>The portal {portal} cannot open.</b> {linked(pins.map(({ container }) => container))}{" "}
          are pinned to different workers.
        </Notice>
      ))}
    </div>
  );
}
