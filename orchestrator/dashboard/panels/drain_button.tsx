// Drains a worker, after asking.

import type { GetStateResponse, WorkerState } from "@proto/state";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { drain } from "../api/deeds.ts";
import { Confirm } from "../ui/confirm.tsx";
import { plural } from "../ui/format.ts";
import { Notice } from "../ui/parts.tsx";

export function DrainButton({
  mesh,
  worker,
}: {
  mesh: GetStateResponse;
  worker: WorkerState;
}): JSX.Element {
  const [asking, setAsking] = useState(false);
  const { id } = worker;
  const isLast = !mesh.workers.some((other) => other.id !== id && other.state === "ready");
  return (
    <>
      <button
        type="button"
        aria-label={`Drain ${id}`}
        disabled={worker.state !== "ready"}
        onClick={() => setAsking(true)}
      >
        Drain…
      </button>
      {asking && (
        <Confirm
          title={`Drain ${id}?`}
          verb="Drain"
          drastic
          deed={() => drain(id)}
          onClose={() => setAsking(false)}
        >
          <p>
            Other workers take over its {plural(worker.containers, "container")}, and nothing is
            lost. Its process then exits. A drain cannot be called off.
          </p>
          {isLast && (
            <Notice tone="warning">No other worker is ready to take its containers.</Notice>
          )}
        </Confirm>
      )}
    </>
  );
}
