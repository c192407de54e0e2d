// A gateway's messages for a small game, written from docs/client-protocol.md.
import { ByteWriter } from "../../../gateway/client/typescript/bytes";

export interface WireType {
  name: string;
  fields: { name: string; type: number; size: number }[];
}

export interface WireSchema {
  tickHz: number;
  kinds: (WireType & { ownerFields?: WireType["fields"] })[];
  commands?: WireType[];
  events: WireType[];
}

export const COUNT: WireType = { name: "count", fields: [{ name: "n", type: 1, size: 1 }] };
export const WRITE: WireType = { name: "write", fields: [{ name: "text", type: 5, size: 1000 }] };
export const GAME: WireSchema = {
  tickHz: 60,
  kinds: [{ name: "hero", fields: [], ownerFields: [{ name: "gold", type: 1, size: 2 }] }],
  commands: [COUNT, WRITE],
  events: [{ name: "whisper", fields: [{ name: "text", type: 5, size: 4 }] }],
};

export const SESSION = 9;
export const GENERATION = 3;
export const CHARACTER = 2n ** 61n + 1n;
export const CHARACTER_BYTES = new Uint8Array(BigUint64Array.of(CHARACTER).buffer);

function writeFields(output: ByteWriter, fields: WireType["fields"]): void {
  output.varint(fields.length);
  for (const { name, type, size } of fields) output.string(name).u8(type).varint(size);
}

export function welcome(schema = GAME, ticket = ""): Uint8Array {
  const output = new ByteWriter().u8(1).varint(SESSION).varint(GENERATION);
  output.bytes(CHARACTER_BYTES).string(ticket);
  output.bytes(new Uint8Array(Float64Array.of(schema.tickHz).buffer)).varint(schema.kinds.length);
  for (const { name, fields, ownerFields = [] } of schema.kinds) {
    writeFields(output.string(name), fields);
    writeFields(output, ownerFields);
  }
  for (const types of [schema.commands ?? [], schema.events]) {
    output.varint(types.length);
    for (const { name, fields } of types) writeFields(output.string(name), fields);
  }
  return output.finish();
}

export function settling(sequence: number): Uint8Array {
  return new ByteWriter().u8(2).u8(1).varint(sequence).finish();
}

export function closing(reason: number, code = 0, text = ""): Uint8Array {
  return new ByteWriter().u8(3).u8(reason).varint(code).string(text).finish();
}

/** A client's hello, for a player. */
export function hello(ticket: string, ...resume: number[]): number[] {
  const start = new ByteWriter().u8(1).varint(1).string(ticket).u8(0).finish();
  return [...start, ...(resume.length > 0 ? resume : [0, 0, 0, 0])];
}
