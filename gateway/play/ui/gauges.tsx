// The controls in a line, and the state of the connection in figures.
import { useStore } from "../../../common/web/store";
import type { Game } from "../model/game";

function figure(value: number, digits: number): string {
  return Number.isFinite(value) ? value.toFixed(digits) : "–";
}

function Hint({ game }: { game: Game }) {
  const { canWalk, speechBytes } = useStore(game.abilities);
  if (!canWalk) return <p class="muted">This game has no walk command, so you can only watch.</p>;
  return (
    <>
      <p class="muted with-keys">
        <kbd>WASD</kbd> or click to walk
        {speechBytes > 0 && (
          <>
            , <kbd>Enter</kbd> to chat
          </>
        )}
      </p>
      <p class="muted with-touch">Tap or hold to walk.</p>
    </>
  );
}

export function Gauges({ game }: { game: Game }) {
  const { roundTripMs, kilobitsPerSecond, inView } = useStore(game.readings);
  const isLive = useStore(game.session.status).phase === "playing";
  return (
    <section class="panel gauges" aria-label="Connection">
      <dl>
        <div>
          <dt>Round trip</dt>
          <dd>{figure(isLive ? roundTripMs : NaN, 0)} ms</dd>
        </div>
        <div>
          <dt>Receiving</dt>
          <dd>{figure(kilobitsPerSecond, 1)} kbit/s</dd>
        </div>
        <div>
          <dt>In view</dt>
          <dd>{inView}</dd>
        </div>
      </dl>
      <Hint game={game} />
    </section>
  );
}
