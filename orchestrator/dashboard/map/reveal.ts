// The changes of view that bring something onto the map.

import { view } from "../app/navigation.tsx";
import type { View } from "../app/view.ts";
import { framing, type Spot } from "./camera.ts";
import type { Layout } from "./model/layout.ts";
import type { Viewer } from "./viewer.ts";

const CONTAINER_SHARE = 0.3;
const CLOSE_SPAN_METRES = 200;

function sliceWith(layout: Layout, container: number): Partial<View> {
  const { height } = view.value;
  const [floor = 0, ceiling = 0] = layout.heights.subarray(container * 2, container * 2 + 2);
  const isCut = height === undefined || (height >= floor && height < ceiling);
  return { scope: layout.scopeOf(container), height: isCut ? height : (floor + ceiling) / 2 };
}

export function revealContainer(viewer: Viewer, layout: Layout, container: number): Partial<View> {
  const camera = framing(layout.extentOf(container), viewer.projection.value.size, CONTAINER_SHARE);
  return {
    ...sliceWith(layout, container),
    camera,
    container: layout.nameOf(container),
    worker: "",
  };
}

export function revealSpot(viewer: Viewer, spot: Spot): Partial<View> {
  return {
    camera: { ...spot, span: Math.min(viewer.projection.value.camera.span, CLOSE_SPAN_METRES) },
  };
}

export function revealEntity(
  viewer: Viewer,
  layout: Layout,
  container: number,
  spot: Spot,
): Partial<View> {
  return { ...sliceWith(layout, container), ...revealSpot(viewer, spot) };
}
