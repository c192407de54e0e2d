// The shapes of the map's overlay. Labels and badges give way to those drawn before them.

import type { Theme } from "../../app/theme.ts";
import { ICON_PATHS, type IconName } from "../../ui/icon_paths.ts";
import type { Pixel } from "../camera.ts";

export interface Stroke {
  readonly colour: string;
  readonly width: number;
  readonly dash?: number[];
}

const SQUARE_PIXELS = 6;
const MAX_LABEL_LENGTH = 32;
const BADGE_RADIUS = 9;
const PLATE_SHIFTS = [0, 14, -14, 28, -28];

function shortened(text: string): string {
  return text.length > MAX_LABEL_LENGTH ? `${text.slice(0, MAX_LABEL_LENGTH - 1)}…` : text;
}

export class Pen {
  /** The squares of a coarse grid over the screen that a label or a badge has taken. */
  private readonly taken = new Set<number>();

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly theme: Theme,
  ) {
    context.lineJoin = "round";
    context.lineCap = "round";
    context.textBaseline = "middle";
    context.font = `500 11px ${theme.font}`;
  }

  disc({ x, y }: Pixel, radius: number, colour: string): void {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.fill(colour);
  }

  /** `angle` is in radians, clockwise from the right. */
  arrowhead({ x, y }: Pixel, angle: number, radius: number, colour: string): void {
    this.context.beginPath();
    for (const turn of [0, 2.5, -2.5]) {
      this.context.lineTo(x + radius * Math.cos(angle + turn), y + radius * Math.sin(angle + turn));
    }
    this.fill(colour);
  }

  line(points: readonly Pixel[], stroke: Stroke): void {
    this.trace(points);
    this.stroke(stroke);
  }

  polygon(points: readonly Pixel[], stroke: Stroke): void {
    this.trace(points);
    this.context.closePath();
    this.stroke(stroke);
  }

  /** Text that begins at `pixel`, with a halo that parts it from the map. */
  label(text: string, { x, y }: Pixel, colour: string): void {
    const { context } = this;
    const shown = shortened(text);
    if (!this.claim(x, y - 5, context.measureText(shown).width, 10)) return;
    context.setLineDash([]);
    context.lineWidth = 3;
    context.strokeStyle = this.theme.surface;
    context.globalAlpha = 0.7;
    context.strokeText(shown, x, y);
    context.globalAlpha = 1;
    context.fillStyle = colour;
    context.fillText(shown, x, y);
  }

  /** A plate with a worker's colour and some text, at the first free place around `pixel`. */
  plate(text: string, pixel: Pixel, colour: string): void {
    const { context, theme } = this;
    const shown = shortened(text);
    const width = context.measureText(shown).width + 29;
    const left = Math.round(pixel.x - width / 2);
    const rows = PLATE_SHIFTS.map((shift) => Math.round(pixel.y + shift));
    const y = rows.find((row) => this.claim(left, row - 11, width, 22));
    if (y === undefined) return;
    context.beginPath();
    context.roundRect(left, y - 11, width, 22, 11);
    this.fill(theme.surface);
    this.stroke({ colour, width: 1 });
    this.disc({ x: left + 12, y }, 4, colour);
    context.fillStyle = theme.text;
    context.fillText(shown, left + 21, y + 0.5);
  }

  badge(icon: IconName, { x, y }: Pixel, colour: string): void {
    const { context } = this;
    if (!this.claim(x - 8, y - 8, 16, 16)) return;
    this.disc({ x, y }, BADGE_RADIUS, colour);
    context.save();
    context.translate(x - 6, y - 6);
    context.scale(0.75, 0.75);
    context.setLineDash([]);
    context.lineWidth = 1.7;
    context.strokeStyle = this.theme.surface;
    context.stroke(new Path2D(ICON_PATHS[icon]));
    context.restore();
  }

  private trace(points: readonly Pixel[]): void {
    this.context.beginPath();
    for (const { x, y } of points) this.context.lineTo(x, y);
  }

  private fill(colour: string): void {
    this.context.fillStyle = colour;
    this.context.fill();
  }

  private stroke({ colour, width, dash = [] }: Stroke): void {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width;
    this.context.setLineDash(dash);
    this.context.stroke();
  }

  private claim(left: number, top: number, width: number, height: number): boolean {
    const squares: number[] = [];
    const squareAt = (position: number): number => Math.round(position / SQUARE_PIXELS);
    for (let row = squareAt(top); row < squareAt(top + height); row++) {
      for (let column = squareAt(left); column < squareAt(left + width); column++) {
        const square = row * 4096 + column;
        if (this.taken.has(square)) return false;
        squares.push(square);
      }
    }
    for (const square of squares) this.taken.add(square);
    return true;
  }
}
