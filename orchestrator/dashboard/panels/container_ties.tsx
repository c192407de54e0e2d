// A container's shape, and the rules and neighbours that bear on its placement.

import type { ExplainResponse } from "@proto/admin";
import type { JSX } from "preact";

import { nameIn } from "../api/methods.ts";
import type { Scene } from "../map/draw/scene.ts";
import { ZERO } from "../map/model/box.ts";
import { count, decimal, duration, plural } from "../ui/format.ts";
import { ContainerName, ContainerNames, WorkerName } from "../ui/names.tsx";
import { Fact } from "../ui/parts.tsx";
import { Section } from "./panel.tsx";

interface Subject {
  scene: Scene;
  container: number;
}

const MAX_LISTED = 5;

/** "FarWorkerContent" as "far worker content". */
function spaced(word: string): string {
  return word.replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
}

function Rules({ scene: { layout, frame }, container }: Subject): JSX.Element {
  const whole = layout.wholeOf(container);
  const holds = frame.sent.holds.filter((hold) => hold.container === whole);
  const pin = frame.sent.pins.find((each) => each.container === whole);
  const move = frame.sent.moves.find((each) => each.container === container);
  return (
    <>
      {move !== undefined && (
        <Fact label="Moving to">
          <WorkerName name={move.to} />, {move.stage}: {move.reason}
        </Fact>
      )}
      {holds.map(({ seconds, worker }) => (
        <Fact label="Held">
          By {worker === "" ? "an operator" : worker}, for {duration(seconds)} more
        </Fact>
      ))}
      {pin !== undefined && (
        <Fact label="Pinned to">
          <WorkerName name={pin.worker} /> {pin.fromFile && "by the world file"}
        </Fact>
      )}
    </>
  );
}

function Links({ scene: { layout, frame }, container }: Subject): JSX.Element {
  const { groups, portals, carried } = frame.sent;
  const here = <Tie extends { containers: number[] }>(ties: Tie[]): Tie[] =>
    ties.filter((tie) => tie.containers.includes(container)).slice(0, MAX_LISTED);
  const othersIn = (containers: number[]) => (
    <ContainerNames
      names={containers.filter((each) => each !== container).map((each) => layout.nameOf(each))}
    />
  );
  const pieces = [...layout.wholes].filter(([, whole]) => whole === layout.wholes.get(container));
  const decks = carried.filter((deck) => deck.container === container);
  return (
    <>
      {pieces.length > 0 && (
        <Fact label="Other parts">{othersIn(pieces.map(([piece]) => piece))}</Fact>
      )}
      {here(groups).map(({ group, members, containers, split }) => (
        <Fact label={`Group ${group}`}>
          {plural(members, "member")}, also in {othersIn(containers)}
          {split && ", on several workers"}
        </Fact>
      ))}
      {here(portals).map(({ portal, state, wait, containers, shutByPins }) => (
        <Fact label="Portal">
          {portal} with {othersIn(containers)}: {spaced(state)}
          {wait !== "None" &&
            `, waiting (${shutByPins ? "pins keep its sides apart" : spaced(wait)})`}
        </Fact>
      ))}
      {decks.slice(0, MAX_LISTED).map(({ id, contents }) => (
        <Fact label="Carries">
          {id}, with {count(contents)} aboard
        </Fact>
      ))}
    </>
  );
}

function Seams({ scene: { layout, frame }, container }: Subject): JSX.Element | null {
  const rates = new Map<number, number>();
  for (const { from, to, perSecond } of frame.crossings) {
    if (from !== container && to !== container) continue;
    const other = from === container ? to : from;
    rates.set(other, (rates.get(other) ?? 0) + perSecond);
  }
  if (rates.size === 0) return null;
  const busiest = [...rates].sort(([, first], [, second]) => second - first).slice(0, MAX_LISTED);
  return (
    <Fact label="Seams">
      {busiest.map(([other, perSecond]) => (
        <div key={other}>
          <ContainerName name={layout.nameOf(other)} /> {perSecond.toFixed(1)} crossings/s
        </div>
      ))}
    </Fact>
  );
}

export function ContainerTies(
  props: Subject & { explanation: ExplainResponse | undefined },
): JSX.Element {
  const { dedicated = false, affinity = "", boundTo = [], names = {} } = props.explanation ?? {};
  const { center = ZERO, size = ZERO } = props.scene.layout.boxOf(props.container);
  return (
    <Section title="Rules and neighbours">
      <dl class="facts prose">
        <Rules {...props} />
        {dedicated && <Fact label="Dedicated">It gets a worker to itself</Fact>}
        {affinity !== "" && <Fact label="Affinity">{affinity}</Fact>}
        {boundTo.length > 0 && (
          <Fact label="Bound to">
            <ContainerNames names={boundTo.map((id) => nameIn(names, id))} />
          </Fact>
        )}
        <Links {...props} />
        <Seams {...props} />
        <Fact label="Centre">{`x ${count(center.x)}, y ${count(center.y)}, z ${count(center.z)}`}</Fact>
        <Fact label="Size">{[size.x, size.y, size.z].map(decimal).join(" × ")} m</Fact>
      </dl>
    </Section>
  );
}
