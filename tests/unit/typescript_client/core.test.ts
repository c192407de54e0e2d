// The protocol core, byte for byte.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { Core } from "../../../gateway/client/typescript";
import { CHARACTER, CHARACTER_BYTES, COUNT, GAME, GENERATION, SESSION, WRITE } from "./messages";
import { closing, hello, settling, welcome } from "./messages";

function sentBy(core: Core): number[][] {
  return core.takeOutgoing().map((message) => [...message]);
}

function playing(): Core {
  const core = new Core("ticket");
  core.onOpened();
  core.takeOutgoing();
  core.onMessage(welcome());
  return core;
}

/** Gives the hello. */
function resume(core: Core, schema = GAME): number[][] {
  core.onClosed();
  core.onOpened();
  const sent = sentBy(core);
  assert.deepEqual(core.onMessage(welcome(schema)), [{ type: "welcome", isResume: true }]);
  return sent;
}

describe("the core", () => {
  it("logs in anonymously, sends only pongs until the welcome, and keeps the ticket", () => {
    const core = new Core();
    core.onOpened();
    assert.deepEqual(sentBy(core), [hello("")]);
    assert.equal(core.send("count"), undefined);
    core.onMessage(Uint8Array.of(4));
    assert.deepEqual(sentBy(core), [[4]]);
    core.onMessage(welcome(GAME, "issued"));
    assert.deepEqual([core.state, core.character, core.ticket], ["playing", CHARACTER, "issued"]);
  });

  it("reads every part of a frame", () => {
    const core = playing();
    core.send("count");
    core.send("count");
    core.takeOutgoing();
    const possession = [...CHARACTER_BYTES, 0, 44, 1];
    const frame = [2, 63, 2, ...[2, 1, 4, 2, 130], 7, ...possession, ...[1, 0, 104, 105, 0, 0]];
    assert.deepEqual(core.onMessage(Uint8Array.from(frame)), [
      { type: "rolledBack" },
      { type: "rejected", sequence: 1, reason: "rate", code: 4 },
      { type: "rejected", sequence: 2, reason: "game", code: 130 },
      { type: "event", name: "whisper", fields: { text: "hi" } },
      { type: "frame", entered: [], left: [] },
    ]);
    assert.deepEqual(core.possession, { id: CHARACTER, kind: "hero", ownerFields: { gold: 300 } });
    assert.deepEqual(resume(core), [hello("ticket", SESSION, 7, 2, 2)]);
  });

  it("sends the unsettled commands again after a resume, even if a frame settles some first", () => {
    const core = playing();
    for (const n of [10, 20, 30]) core.send("count", { n });
    assert.deepEqual(sentBy(core), [[2, 1, 0, 1, 10, 0, 1, 20, 0, 1, 30]]);
    core.onMessage(settling(1));
    core.onClosed();
    assert.equal(core.send("count", { n: 40 }), 4);
    assert.deepEqual(resume(core), [hello("ticket", SESSION, GENERATION, 1, 3)]);
    core.onMessage(settling(3));
    assert.deepEqual(sentBy(core), [[2, 2, 0, 1, 20, 0, 1, 30, 0, 1, 40]]);
  });

  it("gives waiting commands their place in a new schema, or one that is rejected", () => {
    const core = playing();
    core.send("count", { n: 5 });
    resume(core, { ...GAME, commands: [WRITE, COUNT] });
    assert.deepEqual(sentBy(core), [[2, 1, 1, 1, 5]]);
    resume(core, { ...GAME, commands: [{ ...COUNT, fields: [{ name: "n", type: 2, size: 1 }] }] });
    assert.deepEqual(sentBy(core), [[2, 1, 1, 1, 5]]);
    resume(core);
    assert.deepEqual(sentBy(core), [[2, 1, 0, 1, 5]]);
  });

  it("keeps within the gateway's limits, with the last place for a logout", () => {
    const core = playing();
    for (let sequence = 1; sequence <= 255; sequence++) assert.equal(core.send("write"), sequence);
    assert.equal(core.send("write"), undefined);
    core.logOut();
    const messages = sentBy(core);
    assert.deepEqual(messages.pop(), [3, 128, 2]);
    assert.equal(messages.length, 32);
    assert(messages.every((message) => message.length <= 8192));
  });

  it("logs out again if the logout was settled and no close came", () => {
    const core = playing();
    core.logOut();
    assert.equal(core.send("count"), undefined);
    assert.deepEqual(sentBy(core), [[3, 1]]);
    core.onMessage(settling(1));
    resume(core);
    assert.deepEqual(sentBy(core), [[3, 2]]);
  });

  it("throws for a command that the game does not have", () => {
    assert.throws(() => playing().send("fly"), /no command "fly"/);
  });

  it("tells the end of a session from the end of a connection", () => {
    const closed = { type: "closed", code: 0, text: "" };
    assert.deepEqual(playing().onMessage(closing(3, 77, "rude")), [
      { type: "closed", reason: "kicked", code: 77, text: "rude", isFinal: true },
    ]);
    assert.deepEqual(playing().onClosed(4002), [{ ...closed, reason: "replaced", isFinal: true }]);
    assert.deepEqual(playing().onClosed(1006), [
      { ...closed, reason: "link_lost", isFinal: false },
    ]);
    assert.deepEqual(playing().onClosed(4099), [{ ...closed, reason: "unknown", isFinal: false }]);
  });

  it("ends the session on a malformed message, and says what was wrong", () => {
    const faults: [number[], RegExp][] = [
      [[], /ends early/],
      [[9], /type 9/],
      [[...welcome()], /type 1/],
      [[2, 64], /unknown part/],
      [[...settling(1)], /wrong command/],
      [[2, 2, 255, 255, 255, 255, 255, 127], /ends early/],
      [[2, 16, 1, 5], /no event 5/],
    ];
    for (const [message, text] of faults) {
      const [closed] = playing().onMessage(Uint8Array.from(message));
      assert(closed?.type === "closed");
      assert.deepEqual([closed.reason, closed.isFinal], ["malformed", true]);
      assert.match(closed.text, text);
    }
  });

  it("refuses a welcome that is cut short anywhere, or has an impossible schema", () => {
    const whole = welcome();
    const faulty = [
      ...Array.from(whole, (_, length) => whole.subarray(0, length)),
      welcome({ ...GAME, tickHz: NaN }),
      welcome({ ...GAME, events: [{ name: "", fields: [{ name: "", type: 3, size: 2 }] }] }),
      welcome({ ...GAME, events: [{ name: "", fields: [{ name: "", type: 5, size: 2 ** 40 }] }] }),
    ];
    for (const message of faulty) {
      const core = new Core();
      core.onOpened();
      core.onMessage(message);
      assert.equal(core.state, "ended");
    }
  });
});
