// Starts the /play page: the world on a canvas, with panels over it.
import "../../common/web/tokens.css";
import "./play.css";

import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { useStore } from "../../common/web/store";
import { drawWorld } from "./draw/world";
import { Game } from "./model/game";
import { Announcements } from "./ui/announcements";
import { Character } from "./ui/character";
import { Chat } from "./ui/chat";
import { listenToControls } from "./ui/controls";
import { Gauges } from "./ui/gauges";
import { Overview } from "./ui/overview";

function animate(game: Game, canvas: HTMLCanvasElement, lastMs: number): void {
  requestAnimationFrame((nowMs) => {
    game.advance(Math.max(nowMs - lastMs, 0));
    drawWorld(canvas, game, nowMs);
    animate(game, canvas, nowMs);
  });
}

function Page({ game }: { game: Game }) {
  const { phase } = useStore(game.session.status);
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (!canvas.current) return;
    listenToControls(game, canvas.current);
    animate(game, canvas.current, performance.now());
  }, [game]);
  return (
    <main data-phase={phase}>
      <canvas ref={canvas} class="world" role="img" aria-label="The world around you" />
      {(phase === "playing" || phase === "reconnecting") && (
        <>
          <Character game={game} />
          <Overview game={game} />
          <Chat game={game} />
          <Gauges game={game} />
        </>
      )}
      <Announcements game={game} />
    </main>
  );
}

render(<Page game={new Game()} />, document.body);
