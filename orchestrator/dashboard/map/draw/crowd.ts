// Draws entities: as pixels while there are many on the screen, and as shapes once there are few.

import { mix, parseColour } from "../../ui/colour.ts";
import type { Pixel, Projection } from "../camera.ts";
import { Kind } from "../model/entities.ts";
import type { Pen } from "./pen.ts";
import type { Scene } from "./scene.ts";

const MAX_SHAPES = 600;
const MAX_CHARACTERS = 300;
const PICK_PIXELS = 6;
// From this many pixels to a metre, an entity shows which way it faces.
const FACING_SCALE = 3;

/** The entities that are on the screen. */
export class Crowd {
  private readonly shown: number[] = [];

  constructor(
    private readonly scene: Scene,
    private readonly projection: Projection,
  ) {
    if (scene.hidden.includes("entities")) return;
    const { count, containers } = scene.frame.entities;
    for (let entity = 0; entity < count; entity++) {
      if (!scene.slice.has(containers[entity] ?? 0)) continue;
      if (projection.shows(this.pixelOf(entity), -1)) this.shown.push(entity);
    }
  }

  get count(): number {
    return this.shown.length;
  }

  nearest(pixel: Pixel): number | undefined {
    let best: { entity?: number; distance: number } = { distance: PICK_PIXELS };
    for (const entity of this.shown) {
      const { x, y } = this.pixelOf(entity);
      const distance = Math.abs(x - pixel.x) + Math.abs(y - pixel.y);
      if (distance < best.distance) best = { entity, distance };
    }
    return best.entity;
  }

  /** Dots are translucent, so that a crowd is darker than a road. */
  stipple(pixels: Int32Array): void {
    if (this.count <= MAX_SHAPES) return;
    const ink = parseColour(this.scene.theme.text);
    const { width } = this.projection.size;
    const strength = this.inkStrength();
    for (const entity of this.shown) {
      const { x, y } = this.pixelOf(entity);
      const pixel = ((y | 0) * width + (x | 0)) | 0;
      pixels[pixel] = mix(pixels[pixel] ?? 0, ink, strength);
      pixels[pixel - 1] = mix(pixels[pixel - 1] ?? 0, ink, strength / 2.5);
      pixels[pixel - width] = mix(pixels[pixel - width] ?? 0, ink, strength / 2.5);
    }
  }

  drawShapes(pen: Pen): void {
    const { theme, frame } = this.scene;
    const { kinds, names } = frame.entities;
    const characters = this.shown.filter((entity) => names.has(entity)).slice(0, MAX_CHARACTERS);
    if (this.count <= MAX_SHAPES) {
      for (const entity of this.shown) {
        this.drawShape(pen, entity, 2, kinds[entity] === Kind.still ? theme.muted : theme.text);
      }
    }
    for (const entity of characters) {
      pen.disc(this.pixelOf(entity), 5, theme.surface);
      this.drawShape(pen, entity, 3.5, kinds[entity] === Kind.player ? theme.accent : theme.muted);
    }
    if (this.scene.hidden.includes("labels")) return;
    for (const entity of characters) {
      if (kinds[entity] !== Kind.player && this.projection.scale < FACING_SCALE) continue;
      const { x, y } = this.pixelOf(entity);
      pen.label(frame.entities.labelOf(entity), { x: x + 8, y }, theme.text);
    }
  }

  /** Fainter on a small map, where the dots would hide the containers' colours. */
  private inkStrength(): number {
    const { minX = 0, maxX = 0, minZ = 0, maxZ = 0 } = this.scene.slice.extent ?? {};
    const { scale, size } = this.projection;
    const area =
      Math.min((maxX - minX) * scale, size.width) * Math.min((maxZ - minZ) * scale, size.height);
    return Math.min(Math.max(Math.sqrt(area / this.count) / 12, 0.1), 0.85);
  }

  private drawShape(pen: Pen, entity: number, radius: number, colour: string): void {
    const pixel = this.pixelOf(entity);
    if (this.projection.scale < FACING_SCALE) {
      pen.disc(pixel, radius, colour);
      return;
    }
    const yaw = ((this.scene.frame.entities.yaws[entity] ?? 0) * Math.PI) / 180;
    pen.arrowhead(pixel, yaw - Math.PI / 2, radius * 2, colour);
  }

  private pixelOf(entity: number): Pixel {
    return this.projection.pixelOf(this.scene.frame.entities.spotOf(entity));
  }
}
