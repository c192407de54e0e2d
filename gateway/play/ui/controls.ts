// Keyboard, mouse and touch.
import type { Game } from "../model/game";
import type { Point } from "../model/ground";

// By the key's place, so that other layouts have the same four.
const HEADINGS: Partial<Record<string, Point>> = {
  KeyW: { x: 0, z: 1 },
  KeyA: { x: -1, z: 0 },
  KeyS: { x: 0, z: -1 },
  KeyD: { x: 1, z: 0 },
  ArrowUp: { x: 0, z: 1 },
  ArrowLeft: { x: -1, z: 0 },
  ArrowDown: { x: 0, z: -1 },
  ArrowRight: { x: 1, z: 0 },
};
const ZOOM_STEP = 1.25;
const HOLDING_MS = 100;

/** Whether a key is meant for the game, and not for a field or the browser. */
export function isForGame({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const isInField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  return !isInField && !ctrlKey && !metaKey && !altKey;
}

function listenToKeys(game: Game): void {
  const held = new Map<string, Point>();
  const head = () => {
    const sum = (axis: keyof Point) => [...held.values()].reduce((all, key) => all + key[axis], 0);
    game.steering.head({ x: sum("x"), z: sum("z") });
    game.steer();
  };
  addEventListener("keydown", (event) => {
    if (event.repeat || !isForGame(event)) return;
    const heading = HEADINGS[event.code];
    if (heading) {
      held.set(event.code, heading);
      head();
    }
    if (event.key === "e") game.sellNews();
    if (event.key === "+" || event.key === "=") game.camera.zoom(ZOOM_STEP);
    if (event.key === "-") game.camera.zoom(1 / ZOOM_STEP);
  });
  addEventListener("keyup", ({ code }) => {
    if (held.delete(code)) head();
  });
  // No keyup comes to a page that has lost the focus.
  addEventListener("blur", () => {
    held.clear();
    head();
  });
}

/** A tap walks to its place, and holding on keeps walking that way. */
function listenToPointer(game: Game, canvas: HTMLCanvasElement): void {
  let holding: ReturnType<typeof setInterval> | undefined;
  const point = ({ offsetX, offsetY }: PointerEvent) => {
    game.pointer = { x: offsetX, y: offsetY };
  };
  const follow = () => {
    if (!game.pointer || !game.abilities.value.canWalk) return;
    game.steering.goal = game.camera.toGround(game.pointer);
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    point(event);
    follow();
    holding ??= setInterval(follow, HOLDING_MS);
  });
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("pointerleave", () => (game.pointer = undefined));
  canvas.addEventListener("lostpointercapture", () => {
    clearInterval(holding);
    holding = undefined;
  });
  const zoom = ({ deltaY }: WheelEvent) => game.camera.zoom(Math.exp(-deltaY / 600));
  canvas.addEventListener("wheel", zoom, { passive: true });
}

/** For as long as the page lives. */
export function listenToControls(game: Game, canvas: HTMLCanvasElement): void {
  listenToKeys(game);
  listenToPointer(game, canvas);
}
