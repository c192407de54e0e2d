// The panel on the world: Caravans' map, and the workers that simulate what is in view.
import { useLayoutEffect, useRef } from "preact/hooks";

import { useStore } from "../../../common/web/store";
import { Brush, workerColour } from "../draw/brush";
import { MAP_SIZE, nearestTown, TOWNS } from "../model/caravans";
import type { Game } from "../model/game";
import type { Point } from "../model/ground";
import type { Readings } from "../model/readings";
import { WorkerTag } from "./worker_tag";

const TOWNS_BY_NAME = [...TOWNS].sort((a, b) => a.name.localeCompare(b.name));

function drawMap(canvas: HTMLCanvasElement, { me, objective }: Readings): void {
  const brush = new Brush(canvas);
  const toMap = ({ x, z }: Point) => ({
    x: (x / MAP_SIZE.x) * brush.width,
    y: (1 - z / MAP_SIZE.z) * brush.height,
  });
  for (const town of TOWNS) {
    brush.circle(toMap(town), brush.width / 190);
    brush.fill(brush.ink, 0.35);
  }
  if (objective) brush.label("★", toMap(objective));
  if (!me) return;
  brush.circle(toMap(me.position), 4);
  brush.stroke(brush.ink, 3);
  brush.fill(workerColour(me.worker));
}

function TownMap({ game, readings }: { game: Game; readings: Readings }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (canvas.current) drawMap(canvas.current, readings);
  }, [readings]);
  const pick = ({ offsetX, offsetY }: MouseEvent) => {
    const { clientWidth = 1, clientHeight = 1 } = canvas.current ?? {};
    const x = (offsetX / clientWidth) * MAP_SIZE.x;
    const town = nearestTown({ x, z: (1 - offsetY / clientHeight) * MAP_SIZE.z });
    if (town) game.goTo(town);
  };
  return (
    <canvas ref={canvas} class="town-map" role="img" aria-label="Map of the towns" onClick={pick} />
  );
}

function TownPicker({ game }: { game: Game }) {
  const { canTravel } = useStore(game.abilities);
  const pick = (select: HTMLSelectElement) => {
    const town = TOWNS_BY_NAME[select.selectedIndex - 1];
    if (town) game.goTo(town);
    select.selectedIndex = 0;
    select.blur();
  };
  const prompt = canTravel ? "Travel to…" : "Walk to…";
  return (
    <select aria-label={prompt} onChange={(event) => pick(event.currentTarget)}>
      <option>{prompt}</option>
      {TOWNS_BY_NAME.map((town, index) => (
        <option key={index}>{town.name}</option>
      ))}
    </select>
  );
}

function Surroundings({ game }: { game: Game }) {
  const readings = useStore(game.readings);
  return (
    <>
      {readings.isCaravans && <TownMap game={game} readings={readings} />}
      <h2>In view, by worker</h2>
      <ul>
        {readings.workers.map(([name, entities]) => (
          <li key={name}>
            <WorkerTag name={name} /> <span>{entities}</span>
          </li>
        ))}
      </ul>
      <p class="muted legend">
        {readings.inView === 0 ? "Nothing is in view." : "Footsteps colour the ground by worker."}
      </p>
    </>
  );
}

export function Overview({ game }: { game: Game }) {
  const { hasMap } = useStore(game.abilities);
  return (
    <section class="panel overview" aria-label="The world">
      <Surroundings game={game} />
      {hasMap && <TownPicker game={game} />}
    </section>
  );
}
