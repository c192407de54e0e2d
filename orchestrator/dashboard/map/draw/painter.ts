// Paints the map on two canvases: the containers pixel by pixel, and above them an overlay of shapes.

import { mix, parseColour } from "../../ui/colour.ts";
import type { Pixel, Projection, Spot } from "../camera.ts";
import { drawCarried } from "./carried_layer.ts";
import { Coverage } from "./coverage.ts";
import { Crowd } from "./crowd.ts";
import { chooseFills, type Fills } from "./fills.ts";
import { findHeartlands } from "./heartlands.ts";
import { drawContainerNames, drawWorkerNames } from "./labels_layer.ts";
import { drawLinks, drawTransfers } from "./links_layer.ts";
import { Pen } from "./pen.ts";
import { type Badges, drawBadges, drawSplits, listBadges } from "./rules_layer.ts";
import type { Scene } from "./scene.ts";
import { shade } from "./shading.ts";
import { drawOutline, type Sheet } from "./sheet.ts";

/** What is at a pixel. */
export interface Pick {
  readonly container: number | undefined;
  readonly entity: number | undefined;
}

/** A scene, and what follows from it whatever the camera. */
interface Prepared {
  readonly scene: Scene;
  readonly fills: Fills;
  readonly badges: Badges;
}

function contextOf(canvas: HTMLCanvasElement, alpha: boolean): CanvasRenderingContext2D {
  const context = canvas.getContext("2d", { alpha });
  if (context === null) throw new Error("this browser has no 2D canvas");
  return context;
}

function resize(canvas: HTMLCanvasElement, width: number, height: number): void {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}

export class Painter {
  private readonly ground: CanvasRenderingContext2D;
  private readonly overlay: CanvasRenderingContext2D;
  private readonly coverage = new Coverage();
  private image = new ImageData(1, 1);
  private prepared: Prepared | undefined;
  private painted: { projection: Projection; crowd: Crowd } | undefined;
  private heartlands: ReadonlyMap<number, Spot> = new Map();

  constructor(ground: HTMLCanvasElement, overlay: HTMLCanvasElement) {
    this.ground = contextOf(ground, false);
    this.overlay = contextOf(overlay, true);
  }

  /** While `moving`, workers' names keep their places in the world, so that they do not jump. */
  paint(scene: Scene, projection: Projection, moving: boolean): number {
    const last = this.prepared?.scene;
    const sameShapes = last?.slice === scene.slice && this.painted?.projection === projection;
    if (!sameShapes) this.coverage.cover(scene.layout, scene.slice, projection);
    if (this.prepared?.scene !== scene) {
      this.prepared = { scene, fills: chooseFills(scene), badges: listBadges(scene) };
    }
    if (!sameShapes || last !== scene || this.painted === undefined) {
      this.painted = { projection, crowd: new Crowd(scene, projection) };
      this.paintGround(this.prepared, this.painted.crowd);
    }
    if (!moving) this.heartlands = findHeartlands(this.coverage, scene.frame.owners, projection);
    return this.paintOverlay(this.prepared, projection, this.painted.crowd);
  }

  pick(pixel: Pixel): Pick {
    return { container: this.coverage.at(pixel), entity: this.painted?.crowd.nearest(pixel) };
  }

  private paintGround({ scene, fills }: Prepared, crowd: Crowd): void {
    const { width, height } = this.coverage;
    resize(this.ground.canvas, width, height);
    if (this.image.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
    }
    const pixels = new Int32Array(this.image.data.buffer);
    const contrast = parseColour(scene.theme.text);
    const seam = mix(parseColour(scene.theme.surface), contrast, 0.7);
    shade(pixels, this.coverage, fills, {
      contrast,
      seam: scene.hidden.includes("seams") ? undefined : seam,
    });
    crowd.stipple(pixels);
    this.ground.putImageData(this.image, 0, 0);
  }

  /** Returns the speed of the fastest thing on it, in pixels a second. */
  private paintOverlay({ scene, badges }: Prepared, projection: Projection, crowd: Crowd): number {
    const { overlay, coverage, heartlands } = this;
    const ratio = devicePixelRatio;
    resize(overlay.canvas, Math.round(coverage.width * ratio), Math.round(coverage.height * ratio));
    overlay.setTransform(ratio, 0, 0, ratio, 0, 0);
    overlay.clearRect(0, 0, coverage.width, coverage.height);
    const pen = new Pen(overlay, scene.theme);
    const sheet: Sheet = { pen, scene, projection, coverage, heartlands };
    drawSplits(sheet);
    crowd.drawShapes(pen);
    if (!scene.hidden.includes("moves")) drawTransfers(sheet);
    if (scene.selected !== undefined && scene.slice.has(scene.selected)) {
      drawOutline(sheet, scene.selected, { colour: scene.theme.surface, width: 6 });
      drawOutline(sheet, scene.selected, { colour: scene.theme.text, width: 3 });
    }
    const fastest = drawCarried(sheet);
    drawBadges(sheet, badges);
    if (!scene.hidden.includes("links")) drawLinks(sheet);
    if (!scene.hidden.includes("labels")) {
      drawContainerNames(sheet);
      drawWorkerNames(sheet);
    }
    return fastest;
  }
}
