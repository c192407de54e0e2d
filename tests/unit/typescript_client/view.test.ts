// The view against the vectors that the C++ decoder is held to, whole and damaged.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { Core, type Notice, type Vec3 } from "../../../gateway/client/typescript";
import { welcome } from "./messages";
import { cases, frameOf, schema, type Vector } from "./vectors";

function playing(): Core {
  const core = new Core();
  core.onOpened();
  core.onMessage(welcome(schema));
  return core;
}

function assertNear(actual: Vec3 | undefined, [x = NaN, y = NaN, z = NaN]: number[]): void {
  assert(actual);
  const errors = [actual.x - x, actual.y - y, actual.z - z].map(Math.abs);
  assert(Math.max(...errors) <= 0.001, `${JSON.stringify(actual)} is not at ${x}, ${y}, ${z}`);
}

function assertNotices(notices: Notice[], expected: Vector): void {
  const frame = notices.pop();
  assert(frame?.type === "frame", JSON.stringify(frame?.type === "closed" && frame.text));
  assert.deepEqual(new Set(frame.entered), new Set(expected.entered.map(BigInt)));
  assert.deepEqual(new Set(frame.left), new Set(expected.left.map(BigInt)));
  assert.equal(notices.length, expected.events.length);
  for (const [index, { type, position, fields }] of expected.events.entries()) {
    const heard = notices[index];
    assert(heard?.type === "event");
    assert.deepEqual([heard.name, heard.fields], [schema.events[type]?.name, fields]);
    assertNear(heard.position, position);
  }
}

function assertView({ view }: Core, expected: Vector): void {
  assert.deepEqual([view.tick, view.isComplete], [expected.tick, expected.complete]);
  assert.equal(view.entities().length, expected.entities.length);
  for (const { id, kind, carrier, worker, position, yawDegrees, fields } of expected.entities) {
    const seen = view.find(BigInt(id));
    assert(seen);
    assert.deepEqual(
      [seen.kind, seen.carrier?.toString(), seen.worker, seen.fields],
      [schema.kinds[kind]?.name, carrier, worker, fields],
    );
    assertNear(seen.position, position);
    assert(Math.abs(((seen.yawDegrees - yawDegrees + 900) % 360) - 180) <= 0.001);
  }
}

describe("a view", () => {
  for (const { name, steps } of cases) {
    it(`follows the vectors for ${name}`, () => {
      const core = playing();
      for (const step of steps) {
        const notices = core.onMessage(frameOf(step));
        if (step.ok) {
          assertNotices(notices, step);
          assertView(core, step);
        } else {
          assert(notices[0]?.type === "closed");
          assert.deepEqual([notices[0].reason, core.view.size], ["malformed", 0]);
        }
      }
    });
  }

  it("stays finite or ends the session, whichever bit of a section is flipped", () => {
    const outcomes = new Set<string>();
    for (const { steps } of cases.filter(({ steps }) => steps.every((step) => step.ok))) {
      const frames = steps.map(frameOf);
      for (const frame of frames) {
        for (let bit = 0; bit < 8 * frame.length; bit++) {
          const damaged = frame.map((byte, at) =>
            at === bit >> 3 ? byte ^ (1 << (bit % 8)) : byte,
          );
          const core = playing();
          for (const next of frames) core.onMessage(next === frame ? damaged : next);
          for (const { position, yawDegrees } of core.view.entities()) {
            assert(Number.isFinite(position.x + position.y + position.z + yawDegrees));
          }
          outcomes.add(core.state);
        }
      }
    }
    assert.deepEqual(outcomes, new Set(["playing", "ended"]));
  });
});
