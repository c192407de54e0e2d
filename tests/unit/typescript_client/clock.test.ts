// The estimate of the present tick, at 100 ticks a second.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { TickClock } from "../../../gateway/client/typescript/clock";

describe("the tick clock", () => {
  it("runs on through frames whose tick stands still", () => {
    const clock = new TickClock();
    clock.observe(500, 100, 0);
    clock.observe(500, 100, 2000);
    assert.equal(clock.at(3000), 800);
  });

  it("is barely moved by a late frame, and follows a jump at once", () => {
    const clock = new TickClock();
    clock.observe(500, 100, 0);
    clock.observe(510, 100, 200);
    assert.equal(clock.at(200), 519.5);
    clock.observe(900, 100, 300);
    assert.equal(clock.at(300), 900);
  });

  it("stands between connections", () => {
    const clock = new TickClock();
    clock.observe(500, 100, 0);
    clock.stop(100);
    assert.equal(clock.at(5000), 510);
  });
});
