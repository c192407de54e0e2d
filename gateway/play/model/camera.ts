// Between metres on the ground and CSS pixels on the screen.
import type { Point } from "./ground";

/** Across the screen's shorter side. */
const SPAN_METRES = { least: 40, first: 170, most: 480 };

export interface Pixel {
  readonly x: number;
  readonly y: number;
}

export class Camera {
  centre: Point = { x: 0, z: 0 };
  width = 1;
  height = 1;
  private spanMetres = SPAN_METRES.first;

  get pixelsPerMetre(): number {
    return Math.min(this.width, this.height) / this.spanMetres;
  }

  zoom(factor: number): void {
    const span = this.spanMetres / factor;
    this.spanMetres = Math.min(Math.max(span, SPAN_METRES.least), SPAN_METRES.most);
  }

  toScreen({ x, z }: Point): Pixel {
    return {
      x: this.width / 2 + (x - this.centre.x) * this.pixelsPerMetre,
      y: this.height / 2 - (z - this.centre.z) * this.pixelsPerMetre,
    };
  }

  toGround({ x, y }: Pixel): Point {
    return {
      x: this.centre.x + (x - this.width / 2) / this.pixelsPerMetre,
      z: this.centre.z - (y - this.height / 2) / this.pixelsPerMetre,
    };
  }

  shows({ x, y }: Pixel, margin: number): boolean {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }
}
