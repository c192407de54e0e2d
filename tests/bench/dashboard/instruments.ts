// What the benchmark runs inside the page. Playwright sends each function there by its source.

export interface Readings {
  /** For each map that was taken in: from its last byte to the end of the painting of it. */
  updateMs: number[];
  updateBytes: number[];
  /** For each frame that the page painted: the time in its own code. */
  paintMs: number[];
}

declare global {
  interface Window {
    readings: Readings;
  }
}

/** To be run before the page's own script. */
export function installInstruments(): void {
  const readings: Readings = { updateMs: [], updateBytes: [], paintMs: [] };
  window.readings = readings;
  let arrivedAt: number | undefined;
  let paintedGround = false;

  Response.prototype.json = async function (this: Response): Promise<unknown> {
    const text = await this.text();
    if (this.url.endsWith("/GetMap")) {
      arrivedAt = performance.now();
      readings.updateBytes.push(text.length);
    }
    return JSON.parse(text);
  };

  const prototype = CanvasRenderingContext2D.prototype;
  // eslint-disable-next-line @typescript-eslint/unbound-method -- The proxy passes `this` on.
  prototype.putImageData = new Proxy(prototype.putImageData, {
    apply(target, context, values): unknown {
      paintedGround = true;
      return Reflect.apply(target, context, values);
    },
  });

  const requestFrame = window.requestAnimationFrame.bind(window);
  window.requestAnimationFrame = (callback) =>
    requestFrame((time) => {
      const start = performance.now();
      paintedGround = false;
      callback(time);
      if (!(paintedGround as boolean)) return;
      readings.paintMs.push(performance.now() - start);
      if (arrivedAt !== undefined) readings.updateMs.push(performance.now() - arrivedAt);
      arrivedAt = undefined;
    });
}

/** Pans or zooms at every frame. Gives the times from one frame to the next, and in painting. */
export async function steer(
  gesture: "pan" | "zoom",
): Promise<{ frameMs: number[]; paintMs: number[] }> {
  const surface = document.querySelector(".surface");
  const frameMs: number[] = [];
  window.readings.paintMs = [];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 160; frame++) {
    const outward = frame < 80;
    const key = frame % 8 < 4 ? "ArrowLeft" : "ArrowRight";
    surface?.dispatchEvent(
      gesture === "pan"
        ? new KeyboardEvent("keydown", { key, shiftKey: true })
        : new WheelEvent("wheel", { deltaY: outward ? -25 : 25, clientX: 870, clientY: 500 }),
    );
    const now = await new Promise(requestAnimationFrame);
    frameMs.push(now - before);
    before = now;
  }
  return { frameMs, paintMs: window.readings.paintMs };
}

/** The baseline: the times to draw as many rectangles, each by a call of the canvas. */
export function drawPlainly({
  across,
  down,
  entities,
}: Record<"across" | "down" | "entities", number>): number[] {
  const [width, height] = [innerWidth, innerWidth / 2];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  if (context === null) return [];
  return Array.from({ length: 7 }, () => {
    const start = performance.now();
    for (let cell = 0; cell < across * down; cell++) {
      if (cell % 10_000 === 0) context.fillStyle = `hsl(${cell / 300} 50% 50%)`;
      const [x, y] = [(cell % across) / across, Math.floor(cell / across) / down];
      context.fillRect(x * width, y * height, width / across, height / down);
    }
    for (let entity = 0; entity < entities; entity++) {
      context.fillRect((entity * 7.3) % width, (entity * 3.1) % height, 2, 2);
    }
    context.getImageData(0, 0, 1, 1); // Drawing is put off until something needs it.
    return performance.now() - start;
  });
}
