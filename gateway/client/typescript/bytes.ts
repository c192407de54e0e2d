// The primitives of the client protocol: varints, little-endian numbers and counted strings.

/** What the gateway sent is not as docs/client-protocol.md describes. */
export class ProtocolError extends Error {
  override readonly name = "ProtocolError";
}

/** Throws a ProtocolError that names `fault`, unless `condition` holds. */
export function check(condition: boolean, fault: string): asserts condition {
  if (!condition) throw new ProtocolError(fault);
}

/** The entry of `list` that a message refers to. */
export function entryOf<T>(list: readonly T[], index: number, what: string): T {
  const entry = list[index];
  if (entry === undefined) throw new ProtocolError(`the schema has no ${what} ${index}`);
  return entry;
}

const MAX_VARINT_BYTES = 10;

export const utf8 = {
  encoder: new TextEncoder(),
  decoder: new TextDecoder("utf-8", { ignoreBOM: true }),
};

/** For untrusted input: each read throws a ProtocolError if it cannot be made. */
export class ByteReader {
  private offset = 0;

  constructor(private readonly input: Uint8Array) {}

  get remaining(): number {
    return this.input.length - this.offset;
  }

  u8(): number {
    const byte = this.input[this.offset++];
    check(byte !== undefined, "the message ends early");
    return byte;
  }

  u64(): bigint {
    return this.eightBytes().getBigUint64(0, true);
  }

  f64(): number {
    return this.eightBytes().getFloat64(0, true);
  }

  varint(): number {
    let value = 0;
    for (let length = 0, weight = 1; length < MAX_VARINT_BYTES; length++, weight *= 128) {
      const byte = this.u8();
      value += (byte & 0x7f) * weight;
      check(value <= Number.MAX_SAFE_INTEGER, "a varint is too large");
      if (byte < 0x80) return value;
    }
    throw new ProtocolError("a varint is too long");
  }

  /** They are not copied. */
  bytes(count: number): Uint8Array {
    check(count <= this.remaining, "the message ends early");
    this.offset += count;
    return this.input.subarray(this.offset - count, this.offset);
  }

  string(): string {
    return utf8.decoder.decode(this.bytes(this.varint()));
  }

  /** `read` has to take at least a byte, so that a false count soon fails. */
  list<T>(read: (reader: ByteReader) => T): T[] {
    const list = [];
    for (let count = this.varint(); count > 0; count--) list.push(read(this));
    return list;
  }

  private eightBytes(): DataView {
    const { buffer, byteOffset } = this.bytes(8);
    return new DataView(buffer, byteOffset, 8);
  }
}

export class ByteWriter {
  private readonly output: number[] = [];

  get length(): number {
    return this.output.length;
  }

  u8(byte: number): this {
    this.output.push(byte);
    return this;
  }

  varint(value: number): this {
    for (; value >= 128; value = Math.floor(value / 128)) this.u8((value % 128) + 128);
    return this.u8(value);
  }

  bytes(bytes: Uint8Array): this {
    for (const byte of bytes) this.u8(byte);
    return this;
  }

  string(content: string | Uint8Array): this {
    const bytes = typeof content === "string" ? utf8.encoder.encode(content) : content;
    return this.varint(bytes.length).bytes(bytes);
  }

  finish(): Uint8Array {
    return Uint8Array.from(this.output);
  }
}
