// Times the TypeScript client on frames recorded from a real mesh, with few and many in view.
//
// The baseline is what a simpler client would do: parse the same changes from JSON, into a map.
import assert from "node:assert/strict";

import { WebSocket } from "ws";

import { Client, Core, type SeenEntity } from "../../../gateway/client/typescript";
import { distance } from "../../../gateway/play/model/ground";
import { Steering } from "../../../gateway/play/model/steering";
import { Mesh } from "../../browser/harness/mesh";
import { selfOf, travelTo } from "../../browser/play/players";

const SETTINGS = { "game.travellers": 7800, "game.festival_seconds": 3600, "world.tick_hz": 30 };
const FAIRGROUND = { x: 8448, z: 5376 };
const FRAMES = 300;
const ROUNDS = 21;

async function walkToFairground(client: Client): Promise<void> {
  await travelTo(client, "Des Moines");
  const steering = new Steering();
  steering.goal = FAIRGROUND;
  await client.until(() => {
    const { position } = selfOf(client) ?? assert.fail("the character is out of view");
    steering.update(client, position, performance.now());
    return distance(position, FAIRGROUND) < 10;
  });
}

/** The messages of one connection from its welcome, at the place that `go` leads to. */
async function record(mesh: Mesh, go: (scout: Client) => Promise<void>): Promise<Uint8Array[]> {
  const { gateways } = mesh.announced;
  const scout = new Client({ gateways, WebSocket });
  await scout.until();
  await go(scout);
  await scout.logOut();

  const messages: Uint8Array[] = [];
  class RecordingSocket extends WebSocket {
    constructor(url: string) {
      super(url);
      this.on("message", (data: ArrayBuffer) => messages.push(new Uint8Array(data)));
    }
  }
  const client = new Client({ gateways, ticket: scout.ticket, WebSocket: RecordingSocket });
  await client.until(() => messages.length >= FRAMES);
  client.close();
  return messages.slice(0, FRAMES);
}

function replay(messages: Uint8Array[]): Core {
  const core = new Core();
  core.onOpened();
  for (const message of messages) core.onMessage(message);
  assert.equal(core.state, "playing");
  return core;
}

function toJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === "number") return Number(part.toFixed(2));
    return typeof part === "bigint" ? String(part) : part;
  });
}

/** For each message, the entities that are new in it or have changed. */
function changesAsJson([welcome = new Uint8Array(), ...frames]: Uint8Array[]): string[] {
  const [before, after] = [replay([welcome]), replay([welcome])];
  return frames.map((frame) => {
    after.onMessage(frame);
    const { tick } = after.view;
    const hasChanged = (entity: SeenEntity) =>
      toJson(entity) !== toJson(before.view.find(entity.id, tick));
    const json = toJson(after.view.entities().filter(hasChanged));
    before.onMessage(frame);
    return json;
  });
}

function applyJson(documents: string[]): void {
  const entities = new Map<unknown, SeenEntity>();
  for (const document of documents) {
    for (const entity of JSON.parse(document) as SeenEntity[]) entities.set(entity.id, entity);
  }
}

/** Of the whole process, so the garbage collector counts. */
function medianMicroseconds(run: () => unknown): number {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = process.cpuUsage();
    run();
    const { user, system } = process.cpuUsage(start);
    return user + system;
  });
  return times.sort((a, b) => a - b)[ROUNDS >> 1] ?? NaN;
}

function measure(messages: Uint8Array[]): Record<string, number> {
  const documents = changesAsJson(messages);
  const { view } = replay(messages);
  const perFrame = (total: number) => Math.round(total / FRAMES);
  const sizeOf = (all: { length: number }[]) => all.reduce((sum, one) => sum + one.length, 0);
  const drawAll = () => messages.map((_, index) => view.entities(view.tick + index).length);
  return {
    "in view": view.size,
    changes: perFrame(sizeOf(documents.map((document) => JSON.parse(document) as unknown[]))),
    "bytes a frame": perFrame(sizeOf(messages)),
    "decode, µs": perFrame(medianMicroseconds(() => replay(messages))),
    "entities(), µs": perFrame(medianMicroseconds(drawAll)),
    "JSON bytes": perFrame(sizeOf(documents)),
    "JSON, µs": perFrame(medianMicroseconds(() => applyJson(documents))),
  };
}

async function main(): Promise<void> {
  const mesh = await Mesh.start({ workers: 1, settings: SETTINGS });
  const [town, festival] = await Promise.all([
    record(mesh, (scout) => travelTo(scout, "Atlanta")),
    record(mesh, walkToFairground),
  ]).finally(() => mesh.stop());
  console.table({ town: measure(town), festival: measure(festival) });
}

void main();
