// The frame of the panel beside the map, and the pieces that both kinds of panel have.

import type { ComponentChildren, JSX } from "preact";

import { closePanel } from "../app/navigation.tsx";
import type { Scene } from "../map/draw/scene.ts";
import { conditionsOf } from "../map/model/conditions.ts";
import { IconButton } from "../ui/icons.tsx";
import { Badge } from "../ui/parts.tsx";

interface PanelProps {
  /** What sort of thing it is about. */
  kind: string;
  name: string;
  buttons?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ kind, name, buttons, children }: PanelProps): JSX.Element {
  return (
    <aside class="panel" aria-label={name}>
      <header>
        <div>
          <small>{kind}</small>
          <h2>{name}</h2>
        </div>
        {buttons}
        <IconButton icon="close" label="Close the panel" onClick={closePanel} />
      </header>
      {children}
    </aside>
  );
}

export function Section(props: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section aria-label={props.title}>
      <h3>{props.title}</h3>
      {props.children}
    </section>
  );
}

export function ConditionBadges({
  scene,
  container,
}: {
  scene: Scene;
  container: number;
}): JSX.Element {
  return (
    <div class="badges">
      {conditionsOf(scene.layout, scene.frame, container).map(({ label, icon, tone }) => (
        <Badge key={label} tone={tone} icon={icon}>
          {label}
        </Badge>
      ))}
    </div>
  );
}
