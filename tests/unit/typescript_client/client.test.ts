// The WebSocket transport, against servers that behave as a gateway never would on cue.
import assert from "node:assert/strict";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { afterEach, describe, it } from "node:test";

import { WebSocket, WebSocketServer } from "ws";

import { Client, type ClientOptions, type Closed } from "../../../gateway/client/typescript";
import { closing, GENERATION, hello, SESSION, settling, welcome } from "./messages";

const cleanups: (() => void)[] = [];

/** `answer` is called with each message's type. */
async function serve(answer: (socket: WebSocket, type?: number) => void) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const heard: number[][] = [];
  server.on("connection", (socket) => {
    socket.on("message", (message: Buffer) => {
      heard.push([...message]);
      answer(socket, message[0]);
    });
  });
  cleanups.push(() => server.close());
  await once(server, "listening");
  return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}/ws`, heard };
}

function connect(options: ClientOptions) {
  const client = new Client({ WebSocket, ...options });
  const closes: Closed[] = [];
  client.on("closed", (closed) => closes.push(closed));
  cleanups.push(() => client.close());
  return { client, closes };
}

function settleFirst(socket: WebSocket, type?: number): void {
  socket.send(type === 1 ? welcome() : settling(1));
}

describe("the client", () => {
  afterEach(() => {
    for (const cleanup of cleanups.splice(0)) cleanup();
  });

  it("resumes on the next gateway with a fresh ticket, and sends its command again", async () => {
    const dying = await serve((socket, type) => {
      if (type === 1) socket.send(welcome());
      else socket.terminate();
    });
    const sound = await serve(settleFirst);
    let tickets = 0;
    const ticket = () => Promise.resolve(`t${++tickets}`);
    const { client } = connect({ gateways: [dying.url, sound.url], ticket });
    await client.until();
    client.send("count", { n: 8 });
    await client.until(() => client.settled === 1);
    assert.deepEqual(dying.heard, [hello("t1"), [2, 1, 0, 1, 8]]);
    assert.deepEqual(sound.heard, [hello("t2", SESSION, GENERATION, 0, 1), [2, 1, 0, 1, 8]]);
  });

  it("gives up on a silent gateway", async () => {
    const silent = await serve(() => undefined);
    const sound = await serve(settleFirst);
    const { client, closes } = connect({ gateways: [silent.url, sound.url], silenceMs: 300 });
    await client.until();
    assert.equal(closes[0]?.text, "the gateway has gone silent");
  });

  it("asks again when a ticket could not be had", async () => {
    const sound = await serve(settleFirst);
    let asked = 0;
    const ticket = () => (asked++ ? Promise.resolve("t") : Promise.reject(new Error("offline")));
    const { client, closes } = connect({ gateways: [sound.url], ticket });
    await client.until();
    assert.equal(closes[0]?.text, "Error: offline");
  });

  it("pauses for longer each time that a gateway drops it just after the welcome", async () => {
    const times: number[] = [];
    const fickle = await serve((socket) => {
      times.push(performance.now());
      socket.send(welcome());
      socket.close();
    });
    const { client } = connect({ gateways: [fickle.url] });
    await client.until(() => times.length === 3);
    assert((times[2] ?? 0) - (times[1] ?? 0) >= 140);
  });

  it("rejects with the reason for a refusal", async () => {
    const full = await serve((socket) => socket.send(closing(19, 0, "the inn is full")));
    const { client } = connect({ gateways: [full.url] });
    await assert.rejects(client.until(), { message: "container_full: the inn is full" });
    assert.equal((await client.logOut()).reason, "container_full");
  });

  it("ends the session when it is sent text", async () => {
    const talker = await serve((socket) => socket.send("hello"));
    await assert.rejects(connect({ gateways: [talker.url] }).client.until(), /malformed/);
  });

  it("refuses addresses that it could never connect to", () => {
    assert.throws(() => connect({ gateways: [] }), /at least one gateway/);
    assert.throws(() => connect({ gateways: ["127.0.0.1:7090"] }), /ws:\/\//);
  });
});
