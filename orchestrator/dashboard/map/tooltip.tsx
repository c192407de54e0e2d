// Says what is under the pointer.

import type { JSX } from "preact";

import { useStore } from "../../../common/web/store.ts";
import { workerLooks } from "../../../common/web/worker_looks.ts";
import { ConditionBadges } from "../panels/panel.tsx";
import { milliseconds, percent, plural } from "../ui/format.ts";
import { Swatch } from "../ui/names.tsx";
import type { Scene } from "./draw/scene.ts";
import type { Viewer } from "./viewer.ts";

const OFFSET_PIXELS = 14;

function AboutContainer({ scene, container }: { scene: Scene; container: number }): JSX.Element {
  const owner = scene.frame.ownerOf(container);
  const cost = scene.frame.costOf(container);
  return (
    <>
      <div class="tooltip-title">
        <b>{scene.layout.nameOf(container)}</b>
        <span class="worker-name">
          {owner !== undefined && <Swatch {...workerLooks.of(owner)} />}
          {owner ?? "No owner"}
        </span>
      </div>
      <p class="muted">
        {cost === undefined
          ? "No cost reported"
          : `${plural(cost.entities, "entity", "entities")} · ${milliseconds(cost.tickMs)} · ${percent(cost.saturation)} of a worker`}
      </p>
      <ConditionBadges scene={scene} container={container} />
    </>
  );
}

export function Tooltip({ viewer, scene }: { viewer: Viewer; scene: Scene }): JSX.Element | null {
  const hovered = useStore(viewer.hovered);
  if (hovered === undefined) return null;
  const { pixel, container, entity } = hovered;
  if (container === undefined && entity === undefined) return null;
  const { width, height } = viewer.projection.value.size;
  const { entities } = scene.frame;
  // On the side of the pointer that has more room.
  const style = {
    ...(pixel.x < width / 2
      ? { left: `${pixel.x + OFFSET_PIXELS}px` }
      : { right: `${width - pixel.x + OFFSET_PIXELS}px` }),
    ...(pixel.y < height / 2
      ? { top: `${pixel.y + OFFSET_PIXELS}px` }
      : { bottom: `${height - pixel.y + OFFSET_PIXELS}px` }),
  };
  return (
    <div class="tooltip" role="tooltip" style={style}>
      {container !== undefined && <AboutContainer scene={scene} container={container} />}
      {entity !== undefined && (
        <p>
          <span class="muted">{entities.kindNameOf(entity)}</span> {entities.labelOf(entity)}
        </p>
      )}
    </div>
  );
}
