// Containers' numbers, names and shapes, and the search among them.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { outlineOf } from "../../../orchestrator/dashboard/map/model/box.ts";
import type { Layout } from "../../../orchestrator/dashboard/map/model/layout.ts";
import { search } from "../../../orchestrator/dashboard/map/model/search.ts";
import { Slice } from "../../../orchestrator/dashboard/map/model/slice.ts";
import { snapshotAfter } from "../../../orchestrator/dashboard/map/model/snapshot.ts";
import { box, changing, column, geometry, grid, layoutOf, sentFrame, vector } from "./maps.ts";

const CUBE = vector(2, 2, 2);
const ORIGIN = vector(0, 0, 0);

function namesIn(layout: Layout, scope: string, height?: number): string[] {
  return [...new Slice(layout, scope, height).order].map((container) => layout.nameOf(container));
}

describe("a layout", () => {
  it("numbers cells by x, then y, then z", () => {
    const layout = layoutOf({ grid: grid(3, 2, 4) });
    assert.equal(layout.nameOf(1 + 3 * (1 + 2 * 2)), "cell_1_1_2");
    for (let cell = 0; cell < 24; cell++) assert.equal(layout.numberOf(layout.nameOf(cell)), cell);
    for (const name of ["cell_3_0_0", "cell_0_0_4", "cell_01_0_0", ""]) {
      assert.equal(layout.numberOf(name), undefined);
    }
  });

  it("numbers the rest in the API's order, and keeps instances apart", () => {
    const layout = layoutOf(
      {
        grid: grid(0, 0, 0),
        boxes: [box("town", ORIGIN, CUBE)],
        scopes: [{ name: "cellar", boxes: [box("hall", ORIGIN, CUBE)] }],
      },
      {
        runtime: [box("camp", ORIGIN, CUBE)],
        cells: column(Int32Array.of(-3, 0, 7)),
        instances: [{ scope: "cellar", number: "42" }],
        parts: [{ whole: 2, box: box("cell_-3_0_7~1", vector(-20.5, 5, 75), vector(1, 10, 10)) }],
        remainders: [{ whole: 2, box: box("", vector(-25.5, 5, 75), vector(9, 10, 10)) }],
      },
    );
    const names = ["town", "camp", "cell_-3_0_7", "cellar/42/hall", "cell_-3_0_7~1"];
    assert.deepEqual(
      names.map((name) => layout.numberOf(name)),
      [0, 1, 2, 3, 4],
    );
    assert.deepEqual(layout.extentOf(2), { minX: -30, maxX: -21, minZ: 70, maxZ: 80 });
    assert.equal(layout.wholeOf(4), 2);
    assert.deepEqual(namesIn(layout, "cellar/42"), ["cellar/42/hall"]);
    assert.deepEqual(namesIn(layout, ""), ["cell_-3_0_7", "cell_-3_0_7~1", "town", "camp"]);
  });

  it("shows the ground layer from above, and another at its height", () => {
    const layout = layoutOf({ grid: { ...grid(1, 3, 1), origin: vector(0, -10, 0) } });
    assert.equal(namesIn(layout, "").at(-1), "cell_0_1_0");
    assert.deepEqual(namesIn(layout, "", 10), ["cell_0_2_0"]);
    assert.deepEqual(namesIn(layout, "", 99), []);
  });

  it("turns +z towards +x with a positive yaw", () => {
    const outline = outlineOf(box("pier", ORIGIN, vector(0.01, 1, 20), 30));
    assert.equal(outline.length, 4);
    assert(outline.some(({ x, z }) => Math.hypot(x - 5, z - 8.66) < 0.02));
  });
});

describe("a snapshot", () => {
  const answer = { authoredVersion: "1", layoutVersion: "1", frame: sentFrame(["w1"], []) };
  const authored = geometry({ grid: grid(20, 1, 20), boxes: [box("Harbour", ORIGIN, CUBE)] });
  const first = snapshotAfter(undefined, { ...answer, authored, layout: changing({}) });
  const labels = (typed: string): string[] => search(first, typed).map(({ label }) => label);

  it("keeps its layout until new geometry comes", () => {
    const same = snapshotAfter(first, { ...answer, authored: undefined, layout: undefined });
    assert.equal(same.layout, first.layout);
    const layout = changing({ runtime: [box("camp", ORIGIN, CUBE)] });
    assert.equal(snapshotAfter(same, { ...answer, authored: undefined, layout }).layout.count, 402);
  });

  it("is searched with exact names first, in any case, and by position", () => {
    assert.deepEqual(labels(" harb"), ["Harbour"]);
    assert.deepEqual(labels("cell_9_0_1").slice(0, 2), ["cell_9_0_1", "cell_9_0_10"]);
    assert.equal(labels("cell").length, 8);
    assert.deepEqual(labels("-5.5, 20"), ["x -5.5, z 20"]);
    assert.deepEqual(labels("(.*"), []);
  });
});
