// The panel on the player: who simulates them, where they are, and what only they are told.
import { useStore } from "../../../common/web/store";
import { workerColour } from "../draw/brush";
import { whereabouts } from "../model/caravans";
import type { Game } from "../model/game";
import { valueText } from "../model/journal";
import { nameIn } from "../model/names";
import type { Readings } from "../model/readings";
import { WorkerTag } from "./worker_tag";

function factsOf({ isCaravans, ownerFields, objective }: Readings): [string, string][] {
  if (!isCaravans)
    return Object.entries(ownerFields).map(([name, value]) => [name, valueText(value)]);
  const { gold = 0, towns_visited: towns = 0, day = 0, hour = 0 } = ownerFields;
  return [
    ["Gold", valueText(gold)],
    ["Towns", valueText(towns)],
    [`Day ${valueText(day)}`, `${valueText(hour).padStart(2, "0")}:00`],
    ["Bound for", objective ? `★ ${objective.name}` : "anywhere"],
  ];
}

export function Character({ game }: { game: Game }) {
  const readings = useStore(game.readings);
  const { canSell } = useStore(game.abilities);
  const { me } = readings;
  if (!me) return null;
  const { x, z } = me.position;
  return (
    <section
      class="panel character"
      aria-label="Your character"
      style={{ borderTopColor: workerColour(me.worker) }}
    >
      <h1>
        <bdi>{nameIn(me.fields) ?? me.kind}</bdi>
      </h1>
      <p class="muted">
        {readings.isCaravans ? whereabouts(me.position) : `x ${x.toFixed(0)}, z ${z.toFixed(0)}`}
      </p>
      <p class="owner">
        <span class="muted">Simulated by</span> <WorkerTag name={me.worker} />
      </p>
      <dl>
        {factsOf(readings).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {canSell && (
        <button type="button" onClick={() => game.sellNews()}>
          Sell news to a traveller <kbd>E</kbd>
        </button>
      )}
    </section>
  );
}
