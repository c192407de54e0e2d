// What the game shows to its clients and takes from them, as the welcome describes it.
import { check, entryOf, type ByteReader } from "./bytes.js";

const FIELD_TYPES = ["bool", "unsigned", "signed", "float", "entity", "text"] as const;
export const MAX_RECORD_BYTES = 1024;

export type FieldType = (typeof FIELD_TYPES)[number];

export interface FieldSchema {
  readonly name: string;
  readonly type: FieldType;
  /** In bytes. Text may be shorter. */
  readonly size: number;
}

export type RecordSchema = readonly FieldSchema[];

/** Of a command or an event. */
export interface TypeSchema {
  readonly name: string;
  readonly fields: RecordSchema;
}

export interface KindSchema extends TypeSchema {
  readonly ownerFields: RecordSchema;
}

export interface Schema {
  readonly tickHz: number;
  readonly kinds: readonly KindSchema[];
  readonly commands: readonly TypeSchema[];
  readonly events: readonly TypeSchema[];
}

export const EMPTY_SCHEMA: Schema = { tickHz: 1, kinds: [], commands: [], events: [] };

const SIZES = {
  bool: [1],
  unsigned: [1, 2, 4, 8],
  signed: [1, 2, 4, 8],
  float: [4, 8],
  entity: [8],
};

export function sizeOf(fields: RecordSchema): number {
  return fields.reduce((sum, field) => sum + field.size, 0);
}

/** Whether a record of the one type is a record of the other. */
export function areAlike(a: TypeSchema, b: TypeSchema): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function readField(reader: ByteReader): FieldSchema {
  const name = reader.string();
  const type = entryOf(FIELD_TYPES, reader.u8(), "field type");
  const size = reader.varint();
  check(type === "text" ? size > 0 : SIZES[type].includes(size), "a field has an impossible size");
  return { name, type, size };
}

function readFields(reader: ByteReader): RecordSchema {
  const fields = reader.list(readField);
  check(sizeOf(fields) <= MAX_RECORD_BYTES, "a record is too large");
  return fields;
}

function readType(reader: ByteReader): TypeSchema {
  return { name: reader.string(), fields: readFields(reader) };
}

function readKind(reader: ByteReader): KindSchema {
  return { ...readType(reader), ownerFields: readFields(reader) };
}

export function readSchema(reader: ByteReader): Schema {
  const tickHz = reader.f64();
  check(Number.isFinite(tickHz) && tickHz > 0, "the tick rate is not positive");
  return {
    tickHz,
    kinds: reader.list(readKind),
    commands: reader.list(readType),
    events: reader.list(readType),
  };
}
