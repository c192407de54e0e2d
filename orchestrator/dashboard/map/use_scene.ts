// Puts the scene together from the latest snapshot and the view.

import { useMemo } from "preact/hooks";

import { useStore } from "../../../common/web/store.ts";
import { view } from "../app/navigation.tsx";
import { theme } from "../app/theme.ts";
import type { Scene } from "./draw/scene.ts";
import { Slice } from "./model/slice.ts";
import type { Snapshot } from "./model/snapshot.ts";
import { SteadyLoads } from "./model/steady_loads.ts";
import { TransferWatch } from "./model/transfers.ts";

export function useScene(snapshot: Snapshot, spotlight: string): Scene {
  const { layout, frame } = snapshot;
  const { scope, height, colour, hidden, container } = useStore(view);
  const colours = useStore(theme);
  const watch = useMemo(() => new TransferWatch(), []);
  const steady = useMemo(() => new SteadyLoads(), []);
  const slice = useMemo(() => new Slice(layout, scope, height), [layout, scope, height]);
  const selected = useMemo(() => layout.numberOf(container), [layout, container]);
  const transfers = useMemo(() => watch.observe(layout, frame), [frame]);
  const steadyLoads = useMemo(() => steady.observe(layout, frame.costs), [frame]);
  return useMemo(
    () => ({
      layout,
      frame,
      slice,
      steadyLoads,
      transfers,
      theme: colours,
      colour,
      hidden,
      selected,
      spotlight,
    }),
    [frame, slice, colours, colour, hidden, selected, spotlight],
  );
}
