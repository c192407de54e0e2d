// All about one container.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

import { call } from "../api/client.ts";
import { usePoll } from "../api/polling.ts";
import { adjust, go } from "../app/navigation.tsx";
import type { Scene } from "../map/draw/scene.ts";
import type { PlaceKind } from "../map/model/places.ts";
import { revealContainer } from "../map/reveal.ts";
import type { Viewer } from "../map/viewer.ts";
import { Decisions } from "../overview/decisions.tsx";
import { IconButton } from "../ui/icons.tsx";
import { WorkerName } from "../ui/names.tsx";
import { Empty } from "../ui/parts.tsx";
import { ContainerActions } from "./container_actions.tsx";
import { ContainerCost, ContainerHistory } from "./container_cost.tsx";
import { ContainerTies } from "./container_ties.tsx";
import { Explanation } from "./explanation.tsx";
import { ConditionBadges, Panel, Section } from "./panel.tsx";

const KIND_NAMES: Record<PlaceKind, string> = {
  cell: "Cell",
  box: "Container",
  runtime: "Runtime container",
  instance: "Container of an instance",
  part: "Part of a split container",
};

interface ContainerPanelProps {
  name: string;
  mesh: GetStateResponse;
  scene: Scene;
  viewer: Viewer;
}

function Details({
  name,
  mesh,
  scene,
  viewer,
  container,
}: ContainerPanelProps & { container: number }): JSX.Element {
  const { layout, frame } = scene;
  const owner = frame.ownerOf(container);
  const explained = usePoll(() => call("Explain", { container: name }), 5000);
  const reveal = () => revealContainer(viewer, layout, container);
  // A link may name a container of another scope or height than the one on show.
  useEffect(() => {
    if (!scene.slice.has(container)) adjust(reveal());
  }, []);
  return (
    <Panel
      kind={KIND_NAMES[layout.placeOf(container)?.kind ?? "cell"]}
      name={name}
      buttons={<IconButton icon="locate" label="Zoom to it" onClick={() => go(reveal())} />}
    >
      <section aria-label="Placement">
        <div class="standing">
          <p>
            {owner === undefined ? (
              "It has no owner."
            ) : (
              <>
                On <WorkerName name={owner} />
              </>
            )}
          </p>
          <ConditionBadges scene={scene} container={container} />
        </div>
        <ContainerActions mesh={mesh} scene={scene} container={container} />
      </section>
      <Section title="Cost">
        <ContainerCost frame={frame} container={container} />
        <ContainerHistory name={name} />
      </Section>
      <Explanation explained={explained} />
      <ContainerTies scene={scene} container={container} explanation={explained.value} />
      <Section title="Decisions">
        <Decisions container={name} />
      </Section>
    </Panel>
  );
}

export function ContainerPanel(props: ContainerPanelProps): JSX.Element {
  const container = props.scene.selected;
  if (container !== undefined) return <Details {...props} container={container} />;
  return (
    <Panel kind="Container" name={props.name}>
      <Empty>It is not on the map. It may be idle, merged or removed, or have no place.</Empty>
    </Panel>
  );
}
