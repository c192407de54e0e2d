// Numbers and records, to bytes and back.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { BitReader } from "../../../gateway/client/typescript/bits";
import { ByteReader, ByteWriter, ProtocolError } from "../../../gateway/client/typescript/bytes";
import { packRecord, readRecord, type Value } from "../../../gateway/client/typescript/records";
import type { FieldType } from "../../../gateway/client/typescript/schema";

function typeWith(type: FieldType, size: number, name = "value") {
  return { name: "test", fields: [{ name, type, size }] };
}

/** From bits in the order in which they are read. */
function bitReaderOf(bits: string): BitReader {
  const bytes = bits.match(/.{1,8}/g)?.map((byte) => parseInt(backwards(byte), 2));
  return new BitReader(new ByteReader(Uint8Array.from(bytes ?? [])));
}

function backwards(bits: string): string {
  return bits.split("").reverse().join("");
}

describe("numbers", () => {
  it("keep every bit of a varint below 2^53, and none is taken above", () => {
    for (const value of [0, 127, 128, 2 ** 31, 2 ** 32 + 1, 2 ** 53 - 1]) {
      assert.equal(new ByteReader(new ByteWriter().varint(value).finish()).varint(), value);
    }
    const tooLarge = new ByteWriter().varint(2 ** 53).finish();
    assert.throws(() => new ByteReader(tooLarge).varint(), ProtocolError);
    assert.throws(() => new ByteReader(new Uint8Array(2000).fill(128)).varint(), /too long/);
  });

  it("are read at every width that a chunk allows", () => {
    for (let width = 3; width < 53; width++) {
      const low = Math.floor(2 ** width * 0.7);
      const code = `${"0".repeat(width - 3)}1${backwards(low.toString(2).padStart(width, "0"))}`;
      assert.equal(bitReaderOf(code).number(3), low + 2 ** width - 8);
    }
    assert.throws(() => bitReaderOf("0".repeat(50) + "1".repeat(60)).number(3), /too long/);
  });
});

describe("a record", () => {
  const fitting: [FieldType, number, Value, string][] = [
    ["bool", 1, true, "01"],
    ["unsigned", 1, 255, "ff"],
    ["unsigned", 4, 2 ** 32 - 2, "feffffff"],
    ["unsigned", 8, 2n ** 64n - 1n, "ffffffffffffffff"],
    ["signed", 2, -32768, "0080"],
    ["signed", 8, -2n, "feffffffffffffff"],
    ["float", 4, 1.5, "0000c03f"],
    ["float", 8, -2, "00000000000000c0"],
    ["entity", 8, 2n ** 63n + 1n, "0100000000000080"],
    ["text", 4, "é", "c3a90000"],
    ["text", 2, "ok", "6f6b"],
  ];

  it("holds each type of field", () => {
    for (const [fieldType, size, value, hex] of fitting) {
      const type = typeWith(fieldType, size);
      const record = packRecord(type, { value });
      assert.equal(Buffer.from(record).toString("hex"), hex);
      assert.deepEqual(readRecord(new ByteReader(record), type.fields), { value });
    }
  });

  it("refuses what does not fit, and names the field", () => {
    const unfitting: [FieldType, number, Value][] = [
      ["bool", 1, 1],
      ["unsigned", 1, 256],
      ["unsigned", 8, -1],
      ["unsigned", 8, 2 ** 53],
      ["signed", 1, 128],
      ["signed", 4, 0.5],
      ["signed", 4, "1"],
      ["float", 4, 1e39],
      ["float", 8, NaN],
      ["text", 3, "éé"],
    ];
    for (const [type, size, value] of unfitting) {
      assert.throws(() => packRecord(typeWith(type, size), { value }), /test\.value takes/);
    }
    assert.throws(() => packRecord(typeWith("bool", 1), { other: true }), /no field "other"/);
  });

  it("has zeros for the fields that are left out", () => {
    const fields = [...typeWith("signed", 2, "a").fields, ...typeWith("signed", 1, "b").fields];
    assert.deepEqual([...packRecord({ name: "test", fields }, { b: 7 })], [0, 0, 7]);
  });

  it("takes any name as a field's own", () => {
    const { fields } = typeWith("unsigned", 1, "__proto__");
    const record = readRecord(new ByteReader(Uint8Array.of(5)), fields);
    assert.deepEqual(Object.entries(record), [["__proto__", 5]]);
  });
});
