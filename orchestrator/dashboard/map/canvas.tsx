// The element that the map is painted on, and that takes its gestures.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { Painter } from "./draw/painter.ts";
import { Gestures } from "./gestures.ts";
import type { Viewer } from "./viewer.ts";

export function MapCanvas({ viewer }: { viewer: Viewer }): JSX.Element {
  const surface = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [ground, overlay] = surface.current?.querySelectorAll("canvas") ?? [];
    if (surface.current === null || ground === undefined || overlay === undefined) return;
    const life = new AbortController();
    viewer.attach(surface.current, new Painter(ground, overlay), life.signal);
    new Gestures(surface.current, viewer, life.signal);
    return () => life.abort();
  }, [viewer]);
  return (
    <div
      ref={surface}
      class="surface"
      role="application"
      aria-label="World map"
      aria-describedby="map-keys"
      tabIndex={0}
    >
      <canvas class="ground" />
      <canvas />
      <span class="crosshair" />
      <p id="map-keys" class="map-keys">
        <kbd>Arrows</kbd> pan <kbd>+</kbd>
        <kbd>−</kbd> zoom <kbd>0</kbd> fit <kbd>Enter</kbd> choose <kbd>/</kbd> search
      </p>
    </div>
  );
}
