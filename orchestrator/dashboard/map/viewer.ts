// Holds the camera, and repaints the map when that, the scene or the element's size changes.

import { Store } from "../../../common/web/store.ts";
import { type Camera, framing, type Pixel, Projection, type Size } from "./camera.ts";
import type { Painter, Pick } from "./draw/painter.ts";
import type { Scene } from "./draw/scene.ts";
import type { GestureTarget } from "./gestures.ts";

export interface ViewerEvents {
  /** The camera has come to rest. Undefined stands for the one that fits the scope. */
  settled(camera: Camera | undefined): void;
  /** The name of a container, or empty for a place that has none. */
  chosen(container: string): void;
}

export type Hover = Pick & { readonly pixel: Pixel };

const SETTLE_MS = 200;
const FIT_SHARE = 0.94;
const EMPTY_EXTENT = { minX: -50, maxX: 50, minZ: -50, maxZ: 50 };

export class Viewer implements GestureTarget {
  readonly projection = new Store(new Projection({ x: 0, z: 0, span: 1 }, { width: 1, height: 1 }));
  readonly hovered = new Store<Hover | undefined>(undefined);
  private painter: Painter | undefined;
  private scene: Scene | undefined;
  private camera: Camera | undefined;
  private size: Size = { width: 1, height: 1 };
  private frameRequest: number | undefined;
  private settleTimer: number | undefined;
  private motionTimer: number | undefined;

  constructor(private readonly events: ViewerEvents) {}

  /** Paints with `painter`, at the size of `element`, until `signal` aborts. */
  attach(element: HTMLElement, painter: Painter, signal: AbortSignal): void {
    this.painter = painter;
    const observer = new ResizeObserver(() => {
      const { clientWidth, clientHeight } = element;
      this.size = { width: Math.max(clientWidth, 1), height: Math.max(clientHeight, 1) };
      this.aim();
    });
    observer.observe(element);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      clearTimeout(this.settleTimer);
      this.painter = undefined;
    });
  }

  show(scene: Scene): void {
    const refit = this.camera === undefined && scene.slice !== this.scene?.slice;
    this.scene = scene;
    if (refit) this.aim();
    else this.repaint();
  }

  /** Goes where a link says. */
  look(camera: Camera | undefined): void {
    if (camera === this.camera) return;
    clearTimeout(this.settleTimer);
    this.settleTimer = undefined;
    this.camera = camera;
    this.aim();
  }

  pan(by: Pixel): void {
    this.steer(this.projection.value.panned(by));
  }

  zoom(factor: number, anchor = this.middle()): void {
    this.steer(this.projection.value.zoomed(factor, anchor));
  }

  fit(): void {
    this.steer(undefined);
  }

  choose(pixel = this.middle()): void {
    const container = this.painter?.pick(pixel).container;
    this.events.chosen(container === undefined ? "" : (this.scene?.layout.nameOf(container) ?? ""));
  }

  hover(pixel: Pixel | undefined): void {
    this.hovered.set(pixel && this.painter && { pixel, ...this.painter.pick(pixel) });
  }

  private middle(): Pixel {
    return { x: this.size.width / 2, y: this.size.height / 2 };
  }

  private steer(camera: Camera | undefined): void {
    this.look(camera);
    clearTimeout(this.settleTimer);
    this.settleTimer = window.setTimeout(() => {
      this.settleTimer = undefined;
      this.events.settled(camera);
      this.repaint();
    }, SETTLE_MS);
  }

  private aim(): void {
    const extent = this.scene?.slice.extent ?? EMPTY_EXTENT;
    const camera = this.camera ?? framing(extent, this.size, FIT_SHARE);
    this.projection.set(new Projection(camera, this.size));
    this.repaint();
  }

  private readonly repaint = (): void => {
    this.frameRequest ??= requestAnimationFrame(() => {
      this.frameRequest = undefined;
      clearTimeout(this.motionTimer);
      if (this.painter === undefined || this.scene === undefined) return;
      const moving = this.settleTimer !== undefined;
      const fastest = this.painter.paint(this.scene, this.projection.value, moving);
      // Containers' and entities' numbers may have changed under the pointer.
      this.hover(this.hovered.value?.pixel);
      // Again when something has gone half a pixel, so a map on which little moves costs little.
      if (fastest > 0.5) this.motionTimer = window.setTimeout(this.repaint, 500 / fastest);
    });
  };
}
