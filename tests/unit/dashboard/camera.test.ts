// The camera, and the links that keep a view.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { linkTo, parseView, type View } from "../../../orchestrator/dashboard/app/view.ts";
import { framing, Projection, roundLength } from "../../../orchestrator/dashboard/map/camera.ts";
import { seeded } from "./maps.ts";

const SIZE = { width: 800, height: 400 };

function reparsed(view: View): View {
  const { pathname, search } = new URL(linkTo(view), "http://127.0.0.1");
  return parseView(pathname, search);
}

describe("the camera", () => {
  it("has north at the top, and drags the world with the pointer", () => {
    const projection = new Projection({ x: 0, z: 0, span: 80 }, SIZE);
    assert.deepEqual(projection.pixelOf({ x: 10, z: 10 }), { x: 500, y: 100 });
    const dragged = new Projection(projection.panned({ x: 30, y: 20 }), SIZE);
    assert.deepEqual(dragged.pixelOf({ x: 10, z: 10 }), { x: 530, y: 120 });
  });

  it("keeps the place under the pointer there, also at the limits of zoom", () => {
    const random = seeded(1);
    for (let round = 0; round < 500; round++) {
      const before = new Projection({ x: 1e7, z: -3e6, span: 10 ** (random() * 10 - 1) }, SIZE);
      const anchor = { x: random() * SIZE.width, y: random() * SIZE.height };
      const after = new Projection(before.zoomed(10 ** (random() * 6 - 3), anchor), SIZE);
      const { x, y } = after.pixelOf(before.spotAt(anchor));
      assert(Math.hypot(x - anchor.x, y - anchor.y) < 0.01);
    }
  });

  it("frames an extent by its tighter direction", () => {
    const extent = { minX: 0, maxX: 100, minZ: 0, maxZ: 100 };
    assert.deepEqual(framing(extent, SIZE, 0.5), { x: 50, z: 50, span: 400 });
  });

  it("measures in round lengths", () => {
    assert.deepEqual([0.3, 1, 19, 730].map(roundLength), [0.2, 1, 10, 500]);
  });
});

describe("a link", () => {
  it("keeps the whole view, whatever is in a name", () => {
    const view: View = {
      page: "map",
      camera: { x: -12.25, z: 1e7, span: 20 },
      colour: "dominant",
      scope: "cellar/42",
      height: 0,
      hidden: ["entities", "labels"],
      container: "a&b=c #%2C, <é>",
      worker: "w:1",
      minutes: 15,
    };
    assert.deepEqual(reparsed(view), view);
  });

  it("says nothing of defaults, and takes them for nonsense", () => {
    const view = parseView("/map", "?at=1,,NaN&colour=red&height=&hide=all&minutes=7");
    assert.equal(linkTo(view), "/map");
    assert.equal(parseView("/map", "?at=0,0,-5").camera, undefined);
  });
});
