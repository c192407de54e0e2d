// The map's page: it follows the map and the view, and lays out the canvas, its controls and a panel.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";

import { useStore } from "../../../common/web/store.ts";
import { call } from "../api/client.ts";
import { usePoll } from "../api/polling.ts";
import { adjust, closePanel, go, view } from "../app/navigation.tsx";
import { ContainerPanel } from "../panels/container_panel.tsx";
import { WorkerPanel } from "../panels/worker_panel.tsx";
import { sentence } from "../ui/format.ts";
import { Empty } from "../ui/parts.tsx";
import { MapCanvas } from "./canvas.tsx";
import { MapControls } from "./controls.tsx";
import { Legend } from "./legend.tsx";
import { requestAfter, type Snapshot, snapshotAfter } from "./model/snapshot.ts";
import { MapNotices } from "./notices.tsx";
import { Toolbar } from "./toolbar.tsx";
import { Tooltip } from "./tooltip.tsx";
import { useScene } from "./use_scene.ts";
import { Viewer } from "./viewer.ts";

async function getMap(last: Snapshot | undefined): Promise<Snapshot> {
  const entities = !view.value.hidden.includes("entities");
  return snapshotAfter(last, await call("GetMap", requestAfter(last, entities)));
}

function makeViewer(): Viewer {
  return new Viewer({
    settled: (camera) => adjust({ camera }),
    chosen: (container) => go({ container, worker: "" }),
  });
}

/** At once, not in an effect, which could run after the operator has moved on and take the map back. */
function followLinks(viewer: Viewer): () => void {
  let { camera } = view.value;
  viewer.look(camera);
  return view.subscribe(() => {
    if (view.value.camera === camera) return;
    camera = view.value.camera;
    viewer.look(camera);
  });
}

function closeOnEscape(event: KeyboardEvent): void {
  const inDialog = event.target instanceof Element && event.target.closest("dialog") !== null;
  if (event.key === "Escape" && !event.defaultPrevented && !inDialog) closePanel();
}

function LoadedMap({
  mesh,
  snapshot,
}: {
  mesh: GetStateResponse;
  snapshot: Snapshot;
}): JSX.Element {
  const { container, worker } = useStore(view);
  const [pointedWorker, setPointedWorker] = useState("");
  const scene = useScene(snapshot, pointedWorker || worker);
  const viewer = useMemo(makeViewer, []);
  useLayoutEffect(() => followLinks(viewer), []);
  useEffect(() => viewer.show(scene), [scene]);
  useEffect(() => {
    addEventListener("keydown", closeOnEscape);
    return () => removeEventListener("keydown", closeOnEscape);
  }, []);
  return (
    <>
      <Toolbar snapshot={snapshot} slice={scene.slice} viewer={viewer} />
      <div class="stage">
        <MapCanvas viewer={viewer} />
        <MapNotices mesh={mesh} scene={scene} />
        <MapControls viewer={viewer} />
        <Tooltip viewer={viewer} scene={scene} />
      </div>
      <Legend mesh={mesh} scene={scene} onPoint={setPointedWorker} />
      {container !== "" && (
        <ContainerPanel
          key={container}
          name={container}
          mesh={mesh}
          scene={scene}
          viewer={viewer}
        />
      )}
      {container === "" && worker !== "" && (
        <WorkerPanel key={worker} name={worker} mesh={mesh} scene={scene} />
      )}
    </>
  );
}

export function MapPage({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  const { value, error } = usePoll(getMap, 1000);
  if (value !== undefined) return <LoadedMap mesh={mesh} snapshot={value} />;
  return <Empty>{error === undefined ? "Loading the map…" : sentence(error.message)}</Empty>;
}
