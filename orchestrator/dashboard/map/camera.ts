// Which part of the world the map shows, and where a place is on the screen. North (+z) is up.

export interface Camera {
  /** The world position in the middle of the screen. */
  readonly x: number;
  readonly z: number;
  /** Metres across the screen's width. */
  readonly span: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** In CSS pixels from the map's top left corner. */
export interface Pixel {
  readonly x: number;
  readonly y: number;
}

export interface Spot {
  readonly x: number;
  readonly z: number;
}

export interface Extent {
  readonly minX: number;
  readonly maxX: number;
  readonly minZ: number;
  readonly maxZ: number;
}

// From a fraction of the smallest container to more than the widest world.
const MIN_SPAN = 0.05;
const MAX_SPAN = 1e10;

export function clampSpan(span: number): number {
  return Math.min(Math.max(span, MIN_SPAN), MAX_SPAN);
}

export class Projection {
  /** Pixels to a metre. */
  readonly scale: number;

  constructor(
    readonly camera: Camera,
    readonly size: Size,
  ) {
    this.scale = size.width / camera.span;
  }

  pixelOf(spot: Spot): Pixel {
    return {
      x: (spot.x - this.camera.x) * this.scale + this.size.width / 2,
      y: (this.camera.z - spot.z) * this.scale + this.size.height / 2,
    };
  }

  spotAt(pixel: Pixel): Spot {
    return {
      x: this.camera.x + (pixel.x - this.size.width / 2) / this.scale,
      z: this.camera.z - (pixel.y - this.size.height / 2) / this.scale,
    };
  }

  shows({ x, y }: Pixel, margin = 0): boolean {
    const { width, height } = this.size;
    return x >= -margin && y >= -margin && x <= width + margin && y <= height + margin;
  }

  /** The camera after the world has been dragged by this many pixels. */
  panned(by: Pixel): Camera {
    const { x, z, span } = this.camera;
    return { x: x - by.x / this.scale, z: z + by.y / this.scale, span };
  }

  /** The camera after magnifying by `factor`, with the place under `anchor` kept there. */
  zoomed(factor: number, anchor: Pixel): Camera {
    const { x, z } = this.camera;
    const span = clampSpan(this.camera.span / factor);
    const fixed = this.spotAt(anchor);
    const kept = span / this.camera.span;
    return { x: fixed.x + (x - fixed.x) * kept, z: fixed.z + (z - fixed.z) * kept, span };
  }
}

export function middleOf(extent: Extent): Spot {
  return { x: (extent.minX + extent.maxX) / 2, z: (extent.minZ + extent.maxZ) / 2 };
}

/** The camera with which `extent` takes the share `fill` of the screen, in its tighter direction. */
export function framing(extent: Extent, size: Size, fill: number): Camera {
  const wide = extent.maxX - extent.minX;
  const deep = ((extent.maxZ - extent.minZ) * size.width) / size.height;
  return { ...middleOf(extent), span: clampSpan(Math.max(wide, deep) / fill) };
}

/** The longest round length (1, 2 or 5 times a power of ten) of at most `metres`. */
export function roundLength(metres: number): number {
  const power = 10 ** Math.floor(Math.log10(metres));
  return power * ([5, 2].find((step) => step * power <= metres) ?? 1);
}
