// The bit strings in which a region's changes are written. A byte is read from its lowest bit.
import { check, type ByteReader } from "./bytes.js";

const MOST_NUMBER_BITS = 53;
// With up to seven bits waiting, this many more still fit the 32 of JavaScript's bit operators.
const NARROW_BITS = 24;

/** Takes bytes from its source only as it needs them, so the source is left just after the chunk. */
export class BitReader {
  private waiting = 0;
  private waitingCount = 0;

  constructor(private readonly source: ByteReader) {}

  /** At most 52. */
  bits(count: number): number {
    if (count > NARROW_BITS) {
      return this.bits(NARROW_BITS) + this.bits(count - NARROW_BITS) * 2 ** NARROW_BITS;
    }
    for (; this.waitingCount < count; this.waitingCount += 8) {
      this.waiting |= this.source.u8() << this.waitingCount;
    }
    const value = this.waiting & ((1 << count) - 1);
    this.waiting >>= count;
    this.waitingCount -= count;
    return value;
  }

  flag(): boolean {
    return this.bits(1) === 1;
  }

  u8(): number {
    return this.bits(8);
  }

  /** An exponential Golomb code. */
  number(order: number): number {
    let width = order;
    while (!this.flag()) check(++width < MOST_NUMBER_BITS, "a number is too long");
    const base = width <= NARROW_BITS ? 1 << width : 2 ** width;
    return this.bits(width) + base - (1 << order);
  }

  signed(order: number): number {
    const folded = this.number(order);
    return folded % 2 === 0 ? folded / 2 : -(folded + 1) / 2;
  }
}
