// Says what the map's colours and marks mean.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";

import { capitalised, count, percent, plural } from "../ui/format.ts";
import type { IconName } from "../ui/icon_paths.ts";
import { Icon } from "../ui/icons.tsx";
import { Swatch, WorkerName } from "../ui/names.tsx";
import { componentColour, SATURATION_TICKS, saturationRamp } from "./draw/scales.ts";
import type { Scene } from "./draw/scene.ts";
import { COMPONENTS, Flag } from "./model/frame.ts";

interface LegendProps {
  mesh: GetStateResponse;
  scene: Scene;
  /** With the worker whose entry is pointed at, or empty. */
  onPoint: (worker: string) => void;
}

function Owners({ mesh, onPoint }: LegendProps): JSX.Element {
  return (
    <ul class="owners" aria-label="Workers and their load">
      {mesh.workers.map(({ id, load, state }) => (
        <li
          key={id}
          onMouseEnter={() => onPoint(id)}
          onMouseLeave={() => onPoint("")}
          onFocusIn={() => onPoint(id)}
          onFocusOut={() => onPoint("")}
        >
          <WorkerName name={id} />{" "}
          <span class="muted">{state === "ready" ? percent(load) : state}</span>
        </li>
      ))}
      <li class="muted">Stronger colour is more load</li>
    </ul>
  );
}

function Ramp({ dark }: { dark: boolean }): JSX.Element {
  const stops = saturationRamp(dark);
  const gradientTo = (stop: number) =>
    `linear-gradient(90deg, ${stops.slice(stop - 1, stop + 1).join()})`;
  return (
    <div class="ramp">
      <b>Share of a worker</b>
      {SATURATION_TICKS.map((tick, stop) => (
        <>
          {stop > 0 && <span style={{ backgroundImage: gradientTo(stop) }} />}
          <small>{tick}</small>
        </>
      ))}
    </div>
  );
}

function Components(): JSX.Element {
  return (
    <ul aria-label="Components of cost">
      {COMPONENTS.map((name, component) => (
        <li>
          <Swatch colour={componentColour(component)} /> {capitalised(name)}
        </li>
      ))}
      <li class="muted">Stronger colour is more load</li>
    </ul>
  );
}

function entitiesNote({ frame }: Scene): string {
  const { pending = true, truncated = false } = frame.sent.entities ?? {};
  if (pending && frame.entities.count === 0) return "Asking for entities…";
  const listed = plural(frame.entities.count, "entity", "entities");
  if (pending) return `${listed} so far`;
  return truncated ? `A sample of ${listed}` : listed;
}

/** Only the marks that the map has now. */
function Marks({ scene }: { scene: Scene }): JSX.Element {
  const { frame, layout, hidden, transfers } = scene;
  const { holds, pins, groups, portals, carried } = frame.sent;
  const troubled = frame.flags.some((flags) => flags & (Flag.atCapacity | Flag.quarantined));
  const marks: [IconName, string, number][] = [
    ["warning", "Full or quarantined", Number(troubled)],
    ["hold", "Held", hidden.includes("rules") ? 0 : holds.length],
    ["pin", "Pinned", hidden.includes("rules") ? 0 : pins.length],
    ["group", "Group", hidden.includes("links") ? 0 : groups.length],
    ["portal", "Portal", hidden.includes("links") ? 0 : portals.length],
  ];
  const key = (shown: boolean, look: string, text: string) =>
    shown && (
      <li>
        <span class={`key ${look}`} /> {text}
      </li>
    );
  const crossings = frame.crossings.reduce((sum, { perSecond }) => sum + perSecond, 0);
  return (
    <ul class="marks" aria-label="Marks">
      {key(!hidden.includes("entities"), "entity", entitiesNote(scene))}
      {key(!hidden.includes("seams"), "seam", `Seam, ${count(crossings)} crossings/s`)}
      {key(frame.owners.includes(0), "unowned", "No owner")}
      {marks
        .filter(([, , many]) => many > 0)
        .map(([icon, text]) => (
          <li key={icon}>
            <Icon name={icon} /> {text}
          </li>
        ))}
      {key(carried.length > 0, "carried", "Carried")}
      {key(layout.wholes.size > 0, "cut", "Split")}
      {key(transfers.length > 0 && !hidden.includes("moves"), "moved", "Changing owner")}
    </ul>
  );
}

export function Legend(props: LegendProps): JSX.Element {
  const { scene } = props;
  return (
    <section class="legend" aria-label="Legend">
      {scene.colour === "owner" && <Owners {...props} />}
      {scene.colour === "saturation" && <Ramp dark={scene.theme.dark} />}
      {scene.colour === "dominant" && <Components />}
      <Marks scene={scene} />
    </section>
  );
}
