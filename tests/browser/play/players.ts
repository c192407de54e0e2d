// Players in Node, for a page to meet.
import assert from "node:assert/strict";

import { WebSocket } from "ws";

import { Client, type SeenEntity } from "../../../gateway/client/typescript";
import { distance } from "../../../gateway/play/model/ground";
import { TOWNS } from "../../../gateway/play/model/caravans";
import type { Mesh } from "../harness/mesh";

export async function ticketFor(mesh: Mesh, character: string): Promise<string> {
  return (await mesh.tessera("ticket", character)).trim();
}

export function selfOf(client: Client): SeenEntity | undefined {
  return client.view.find(client.character, client.now());
}

export async function travelTo(client: Client, name: string): Promise<void> {
  const town = TOWNS.find((other) => other.name === name);
  assert(town);
  client.send("travel", { town: TOWNS.indexOf(town) });
  await client.until(() => {
    const me = selfOf(client);
    return me !== undefined && distance(me.position, town) < 50;
  });
}

/** Runs `use` once the character can see itself. */
export async function withPlayer<T>(
  mesh: Mesh,
  character: string,
  use: (client: Client) => Promise<T>,
): Promise<T> {
  const ticket = await ticketFor(mesh, character);
  const client = new Client({ gateways: mesh.announced.gateways, ticket, WebSocket });
  try {
    await client.until(() => selfOf(client) !== undefined);
    return await use(client);
  } finally {
    client.close();
  }
}
