// The zoom buttons and the scale bar, in the map's lower corners.

import type { JSX } from "preact";

import { useStore } from "../../../common/web/store.ts";
import { metres } from "../ui/format.ts";
import { IconButton } from "../ui/icons.tsx";
import { roundLength } from "./camera.ts";
import { ZOOM_STEP } from "./gestures.ts";
import type { Viewer } from "./viewer.ts";

const MAX_BAR_PIXELS = 120;

function ScaleBar({ viewer }: { viewer: Viewer }): JSX.Element {
  const { scale } = useStore(viewer.projection);
  const length = roundLength(MAX_BAR_PIXELS / scale);
  return (
    <div class="scale-bar" style={{ width: `${Math.round(length * scale)}px` }}>
      {metres(length)}
    </div>
  );
}

export function MapControls({ viewer }: { viewer: Viewer }): JSX.Element {
  return (
    <>
      <ScaleBar viewer={viewer} />
      <div class="zoom">
        <IconButton icon="plus" label="Zoom in" onClick={() => viewer.zoom(ZOOM_STEP)} />
        <IconButton icon="minus" label="Zoom out" onClick={() => viewer.zoom(1 / ZOOM_STEP)} />
        <IconButton icon="fit" label="Show everything" onClick={() => viewer.fit()} />
      </div>
    </>
  );
}
