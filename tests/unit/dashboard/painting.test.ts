// The map's pixels.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { type Camera, Projection } from "../../../orchestrator/dashboard/map/camera.ts";
import { Coverage } from "../../../orchestrator/dashboard/map/draw/coverage.ts";
import { findHeartlands } from "../../../orchestrator/dashboard/map/draw/heartlands.ts";
import { rampPosition } from "../../../orchestrator/dashboard/map/draw/scales.ts";
import { shade } from "../../../orchestrator/dashboard/map/draw/shading.ts";
import type { Layout } from "../../../orchestrator/dashboard/map/model/layout.ts";
import { Slice } from "../../../orchestrator/dashboard/map/model/slice.ts";
import { cssOf, mix, parseColour } from "../../../orchestrator/dashboard/ui/colour.ts";
import { box, grid, layoutOf, seeded, vector } from "./maps.ts";

const SIZE = { width: 120, height: 60 };

function covered(layout: Layout, camera: Camera) {
  const projection = new Projection(camera, SIZE);
  const coverage = new Coverage();
  coverage.cover(layout, new Slice(layout, "", undefined), projection);
  return { coverage, projection };
}

describe("coverage", () => {
  it("gives each pixel the cell under it, wherever the camera is", () => {
    const layout = layoutOf({ grid: grid(30, 1, 30) });
    const random = seeded(7);
    for (let round = 0; round < 40; round++) {
      const camera = { x: random() * 300, z: random() * 300, span: 10 ** (random() * 4 - 1) };
      const { coverage, projection } = covered(layout, camera);
      for (let probe = 0; probe < 200; probe++) {
        const pixel = { x: Math.floor(random() * 120) + 0.5, y: Math.floor(random() * 60) + 0.5 };
        const { x, z } = projection.spotAt(pixel);
        const offEdge = (at: number) => Math.abs(at - Math.round(at / 10) * 10) * projection.scale;
        if (Math.min(offEdge(x), offEdge(z)) < 1) continue;
        const inside = x > 0 && z > 0 && x < 300 && z < 300;
        const cell = Math.floor(x / 10) + 30 * Math.floor(z / 10);
        assert.equal(coverage.at(pixel), inside ? cell : undefined);
      }
    }
  });

  it("puts a nested box on top, and follows a turned one's outline", () => {
    const middle = vector(0, 0, 0);
    const boxes = [
      box("pier", middle, vector(6, 1, 60), 45),
      box("bay", middle, vector(50, 1, 50)),
    ];
    const { coverage, projection } = covered(layoutOf({ boxes }), { x: 0, z: 0, span: 120 });
    const at = (x: number, z: number) => coverage.at(projection.pixelOf({ x, z }));
    assert.deepEqual([at(15, 15), at(-15, -15), at(15, -15), at(40, 0)], [0, 0, 1, undefined]);
  });
});

describe("three cells of two workers", () => {
  const { coverage, projection } = covered(layoutOf({ grid: grid(3, 1, 1) }), {
    x: 15,
    z: 5,
    span: 30,
  });
  const owners = Uint16Array.of(1, 1, 2, 0);

  it("have a seam between the workers, and nowhere else", () => {
    const pixels = new Int32Array(SIZE.width * SIZE.height);
    const seam = parseColour("#ff0000");
    const fills = { owners, colours: new Int32Array(4), patterns: new Uint8Array(4) };
    shade(pixels, coverage, fills, { seam, contrast: parseColour("#ffffff") });
    const columns = [...pixels.keys()]
      .filter((at) => pixels[at] === seam)
      .map((at) => at % SIZE.width);
    assert.deepEqual(new Set(columns), new Set([79, 80]));
  });

  it("have each worker's name within its region", () => {
    const heartlands = findHeartlands(coverage, owners, projection);
    const ownerAt = [...heartlands.values()].map(
      (spot) => owners[coverage.at(projection.pixelOf(spot)) ?? 3],
    );
    assert.deepEqual([...heartlands.keys()], [1, 2]);
    assert.deepEqual(ownerAt, [1, 2]);
  });
});

describe("colours", () => {
  it("mix channel by channel", () => {
    assert.equal(
      cssOf(mix(parseColour("#ff00c8"), parseColour("rgb(1, 200, 0)"), 0.5)),
      "rgb(128 100 100)",
    );
  });

  it("give each decade of saturation a quarter of the ramp", () => {
    assert.deepEqual([0, 1e-4, 0.01, 1, 7].map(rampPosition), [0, 0, 0.5, 1, 1]);
  });
});
