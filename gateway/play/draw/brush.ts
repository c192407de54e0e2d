// A canvas in CSS pixels, with the theme's colours and the marks that every layer makes.
import { workerLooks } from "../../../common/web/worker_looks";
import type { Pixel } from "../model/camera";

const UNKNOWN_WORKER = "#8891a1";
const NOTE = { padding: 8, lineHeight: 17, width: 240 };

export function workerColour(name: string): string {
  return name === "" ? UNKNOWN_WORKER : workerLooks.of(name).colour;
}

export class Brush {
  readonly context: CanvasRenderingContext2D;
  /** The canvas's `color` and `background-color`. */
  readonly ink: string;
  readonly paper: string;
  readonly width: number;
  readonly height: number;
  private readonly fontFamily: string;

  /** Fits the canvas to its box, and clears it. */
  constructor(canvas: HTMLCanvasElement) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("this browser cannot draw on a canvas");
    const style = getComputedStyle(canvas);
    this.context = context;
    this.ink = style.color;
    this.paper = style.backgroundColor;
    this.fontFamily = style.fontFamily;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;

    const width = Math.round(this.width * devicePixelRatio);
    const height = Math.round(this.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineJoin = "round";
    context.textAlign = "center";
    context.textBaseline = "middle";
  }

  fill(colour: string, opacity = 1): void {
    this.context.fillStyle = colour;
    this.context.globalAlpha = opacity;
    this.context.fill();
  }

  stroke(colour: string, width: number, opacity = 1): void {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width;
    this.context.globalAlpha = opacity;
    this.context.stroke();
  }

  // Each of these three begins a path, to fill or stroke.

  circle({ x, y }: Pixel, radius: number): void {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  line(from: Pixel, to: Pixel): void {
    this.context.beginPath();
    this.context.moveTo(from.x, from.y);
    this.context.lineTo(to.x, to.y);
  }

  /** `corners` are of a shape that points up, and it is turned clockwise. */
  shape(
    corners: readonly (readonly [number, number])[],
    at: Pixel,
    size: number,
    degrees: number,
  ): void {
    const sine = size * Math.sin((degrees * Math.PI) / 180);
    const cosine = size * Math.cos((degrees * Math.PI) / 180);
    this.context.beginPath();
    for (const [x, y] of corners) {
      this.context.lineTo(at.x + x * cosine - y * sine, at.y + x * sine + y * cosine);
    }
    this.context.closePath();
  }

  /** Text that stays legible over anything. */
  label(text: string, { x, y }: Pixel, size = 12, opacity = 1): void {
    const { context } = this;
    context.font = `600 ${size}px ${this.fontFamily}`;
    context.globalAlpha = opacity;
    context.strokeStyle = this.paper;
    context.lineWidth = 4;
    context.strokeText(text, x, y);
    context.fillStyle = this.ink;
    context.fillText(text, x, y);
  }

  /** A box of text, whose bottom is at `above`. */
  note(lines: readonly string[], above: Pixel): void {
    const { context } = this;
    context.font = `500 13px ${this.fontFamily}`;
    const fitted = lines.map((line) => this.shortened(line));
    const width =
      Math.max(...fitted.map((line) => context.measureText(line).width)) + 2 * NOTE.padding;
    const height = fitted.length * NOTE.lineHeight + NOTE.padding;
    const x = Math.min(Math.max(above.x, width / 2), this.width - width / 2);
    const top = Math.max(above.y - height, 0);
    context.beginPath();
    context.roundRect(x - width / 2, top, width, height, 7);
    this.fill(this.ink, 0.92);
    context.fillStyle = this.paper;
    context.globalAlpha = 1;
    for (const [index, line] of fitted.entries()) {
      context.fillText(line, x, top + NOTE.padding / 2 + (index + 0.5) * NOTE.lineHeight);
    }
  }

  private shortened(text: string): string {
    const excess = this.context.measureText(text).width / NOTE.width;
    if (excess <= 1) return text;
    const characters = Array.from(text);
    return `${characters.slice(0, characters.length / excess - 1).join("")}…`;
  }
}
