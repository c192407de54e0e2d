// Turns mouse, touch and keys on the map into pans, zooms and choices.

import type { Pixel } from "./camera.ts";

export interface GestureTarget {
  pan(by: Pixel): void;
  /** Without an anchor, about the middle of the map. */
  zoom(factor: number, anchor?: Pixel): void;
  /** Without a pixel, what is in the middle of the map. */
  choose(pixel?: Pixel): void;
  hover(pixel: Pixel | undefined): void;
  fit(): void;
}

export const ZOOM_STEP = 1.6;
const KEY_STEP_PIXELS = 80;
const FINE_KEY_STEP_PIXELS = 10;
const CLICK_SLOP_PIXELS = 5;
const WHEEL_PIXELS_PER_DOUBLING = 300;
// A touchpad's pinch comes as small turns of the wheel with Ctrl held.
const PINCH_PIXELS_PER_DOUBLING = 70;
const WHEEL_PIXELS_PER_LINE = 30;

const ARROWS: Partial<Record<string, Pixel>> = {
  ArrowLeft: { x: 1, y: 0 },
  ArrowRight: { x: -1, y: 0 },
  ArrowUp: { x: 0, y: 1 },
  ArrowDown: { x: 0, y: -1 },
};

function distance(from: Pixel, to: Pixel): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

export class Gestures {
  private readonly pressed = new Map<number, Pixel>();
  /** How far the pointers have gone since the first was pressed. */
  private travelled = 0;

  /** Listens until `signal` aborts. */
  constructor(
    private readonly element: HTMLElement,
    private readonly target: GestureTarget,
    signal: AbortSignal,
  ) {
    const options = { signal, passive: false };
    element.addEventListener("pointerdown", this.press, options);
    element.addEventListener("pointermove", this.move, options);
    element.addEventListener("pointerup", this.lift, options);
    element.addEventListener("pointercancel", this.leave, options);
    element.addEventListener("pointerleave", this.leave, options);
    element.addEventListener("wheel", this.turnWheel, options);
    element.addEventListener("keydown", this.pressKey, options);
  }

  private pixelOf(event: MouseEvent): Pixel {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  private readonly press = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    this.travelled = this.pressed.size === 0 ? 0 : Infinity;
    this.pressed.set(event.pointerId, this.pixelOf(event));
  };

  private readonly move = (event: PointerEvent): void => {
    const now = this.pixelOf(event);
    const before = this.pressed.get(event.pointerId);
    if (before === undefined) {
      this.target.hover(now);
      return;
    }
    this.pressed.set(event.pointerId, now);
    this.travelled += distance(before, now);
    if (this.travelled <= CLICK_SLOP_PIXELS) return;
    this.target.hover(undefined);
    const other = [...this.pressed].find(([id]) => id !== event.pointerId)?.[1];
    // Each finger of a pinch moves their midpoint half as far as itself.
    const share = other === undefined ? 1 : 0.5;
    this.target.pan({ x: (now.x - before.x) * share, y: (now.y - before.y) * share });
    if (other === undefined || distance(before, other) === 0) return;
    const midpoint = { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 };
    this.target.zoom(distance(now, other) / distance(before, other), midpoint);
  };

  private readonly lift = (event: PointerEvent): void => {
    const wasPressed = this.pressed.delete(event.pointerId);
    if (wasPressed && this.travelled <= CLICK_SLOP_PIXELS) this.target.choose(this.pixelOf(event));
  };

  private readonly leave = (event: PointerEvent): void => {
    this.pressed.delete(event.pointerId);
    this.target.hover(undefined);
  };

  private readonly turnWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_PIXELS_PER_LINE;
    const perDoubling = event.ctrlKey ? PINCH_PIXELS_PER_DOUBLING : WHEEL_PIXELS_PER_DOUBLING;
    const doublings = Math.max(-1, Math.min(1, (-event.deltaY * unit) / perDoubling));
    this.target.zoom(2 ** doublings, this.pixelOf(event));
  };

  private readonly pressKey = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    const step = event.shiftKey ? FINE_KEY_STEP_PIXELS : KEY_STEP_PIXELS;
    if (arrow !== undefined) this.target.pan({ x: arrow.x * step, y: arrow.y * step });
    else if (event.key === "+" || event.key === "=") this.target.zoom(ZOOM_STEP);
    else if (event.key === "-") this.target.zoom(1 / ZOOM_STEP);
    else if (event.key === "0") this.target.fit();
    else if (event.key === "Enter") this.target.choose();
    else return;
    event.preventDefault();
  };
}
