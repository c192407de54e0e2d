// Turns the records of entities, events and commands into objects, and back.
import { utf8 } from "./bytes.js";
import { MAX_RECORD_BYTES, sizeOf } from "./schema.js";
import type { FieldSchema, RecordSchema, TypeSchema } from "./schema.js";

/** In a field, 0n stands for none. */
export type EntityId = bigint;

/** Ids and 64-bit integers are read as bigints. Either kind of number may be given for any other. */
export type Value = boolean | number | bigint | string;
export type Fields = Readonly<Record<string, Value>>;

interface ByteSource {
  u8(): number;
}

// A field may start at any bit, so it is copied here to be read.
const scratch = new Uint8Array(MAX_RECORD_BYTES);
const scratchView = new DataView(scratch.buffer);

function integerInScratch({ type, size }: FieldSchema): number | bigint {
  const isSigned = type === "signed";
  if (size === 8) {
    return isSigned ? scratchView.getBigInt64(0, true) : scratchView.getBigUint64(0, true);
  }
  const spareBits = 32 - 8 * size;
  const raised = scratchView.getInt32(0, true) << spareBits;
  return isSigned ? raised >> spareBits : raised >>> spareBits;
}

export function readValue(source: ByteSource, field: FieldSchema): Value {
  for (let index = 0; index < field.size; index++) scratch[index] = source.u8();
  switch (field.type) {
    case "bool":
      return scratch[0] !== 0;
    case "float":
      return field.size === 4 ? scratchView.getFloat32(0, true) : scratchView.getFloat64(0, true);
    case "text": {
      const padded = scratch.subarray(0, field.size);
      const end = padded.indexOf(0);
      return utf8.decoder.decode(end < 0 ? padded : padded.subarray(0, end));
    }
    default:
      return integerInScratch(field);
  }
}

export function readRecord(source: ByteSource, fields: RecordSchema): Fields {
  return Object.fromEntries(fields.map((field) => [field.name, readValue(source, field)]));
}

// Each of these gives the field's first bytes, or else what the value should have been.

function packInteger({ type, size }: FieldSchema, value: Value): Uint8Array | string {
  const bits = 8 * size;
  const wanted = `a whole number that fits ${bits} ${type === "signed" ? "signed" : "unsigned"} bits`;
  if (typeof value !== "bigint" && !Number.isSafeInteger(value)) return wanted;
  const whole = BigInt(value);
  const fitted = type === "signed" ? BigInt.asIntN(bits, whole) : BigInt.asUintN(bits, whole);
  if (fitted !== whole) return wanted;
  scratchView.setBigUint64(0, whole, true);
  return scratch.subarray(0, size);
}

function packFloat({ size }: FieldSchema, value: Value): Uint8Array | string {
  const number = typeof value === "number" || typeof value === "bigint" ? Number(value) : NaN;
  if (!Number.isFinite(size === 4 ? Math.fround(number) : number)) return "a finite number";
  if (size === 4) scratchView.setFloat32(0, number, true);
  else scratchView.setFloat64(0, number, true);
  return scratch.subarray(0, size);
}

function packValue(field: FieldSchema, value: Value): Uint8Array | string {
  switch (field.type) {
    case "bool":
      return typeof value === "boolean" ? Uint8Array.of(Number(value)) : "a boolean";
    case "float":
      return packFloat(field, value);
    case "text": {
      const bytes = typeof value === "string" ? utf8.encoder.encode(value) : undefined;
      return bytes && bytes.length <= field.size ? bytes : `text of at most ${field.size} bytes`;
    }
    default:
      return packInteger(field, value);
  }
}

/** Fields that are left out are zero. Throws a TypeError for one that does not fit. */
export function packRecord(type: TypeSchema, values: Fields): Uint8Array {
  const record = new Uint8Array(sizeOf(type.fields));
  for (const [name, value] of Object.entries(values)) {
    const index = type.fields.findIndex((field) => field.name === name);
    const field = type.fields[index];
    if (!field) throw new TypeError(`"${type.name}" has no field "${name}"`);
    const packed = packValue(field, value);
    if (typeof packed === "string") throw new TypeError(`${type.name}.${name} takes ${packed}`);
    record.set(packed, sizeOf(type.fields.slice(0, index)));
  }
  return record;
}
