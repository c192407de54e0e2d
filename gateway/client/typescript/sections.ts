// Applies the view sections of frames, item by item: docs/client-protocol-views.md.
import { ByteReader, check, ProtocolError } from "./bytes.js";
import { ChunkReader, type GameEvent } from "./chunk.js";
import { Scene, type Region, type Turnover } from "./scene.js";
import type { Schema } from "./schema.js";

const Item = {
  snapshot: 0,
  replay: 1,
  close: 2,
  closeAll: 3,
  workers: 4,
  firstPart: 5,
  nextPart: 6,
  /** Plus a region's handle. */
  changes: 8,
} as const;

const MAX_HANDLES = 4096;
const MAX_PARTED_BYTES = 64 * 2 ** 20;
const MAX_TICK = 2 ** 50;
const MAX_CENTRE_METRES = 1e12;
/** How long an entity that has left one region may take to turn up in another. */
const PATIENCE_SECONDS = 2;

export interface SectionOutcome extends Turnover {
  readonly events: GameEvent[];
}

export class SectionReader {
  readonly scene = new Scene();
  workers = new Map<number, string>();
  tick = 0;
  isComplete = true;

  private events: GameEvent[] = [];
  private parts = new Uint8Array();
  private missingBytes = 0;

  constructor(readonly schema: Schema) {}

  /** Takes the rest of `input`. After a ProtocolError, nothing more may be applied. */
  apply(input: ByteReader): SectionOutcome {
    this.events = [];
    if (input.remaining > 0) this.readHeader(input.varint());
    while (input.remaining > 0) this.readItem(input);
    const patience = this.isComplete ? 0 : PATIENCE_SECONDS * this.schema.tickHz;
    return { ...this.scene.settle(this.tick, patience), events: this.events };
  }

  private readHeader(header: number): void {
    this.tick += Math.floor(header / 2);
    this.isComplete = header % 2 === 1;
    check(this.tick <= MAX_TICK, "the tick is out of range");
  }

  private readItem(input: ByteReader): void {
    const item = input.varint();
    if (item >= Item.changes) {
      this.readChunk(input, this.scene.region(item - Item.changes), this.tick);
    } else if (item === Item.close) {
      this.scene.close(input.varint());
    } else if (item === Item.closeAll) {
      this.scene.closeAll();
    } else if (item === Item.firstPart) {
      this.missingBytes = input.varint();
      check(this.missingBytes <= MAX_PARTED_BYTES, "the parts are too large");
      this.parts = new Uint8Array(this.missingBytes);
      this.readPart(input);
    } else if (item === Item.nextPart) {
      this.readPart(input);
    } else {
      this.readWholeItem(input, item);
    }
  }

  /** Of the types that can also come in parts. */
  private readWholeItem(input: ByteReader, item: number): void {
    if (item === Item.snapshot) {
      this.readSnapshot(input);
    } else if (item === Item.replay) {
      const region = this.scene.region(input.varint());
      input.list(() => this.readChunk(input, region, region.tick + input.varint()));
    } else if (item === Item.workers) {
      this.workers = new Map(input.list(() => [input.varint(), input.string()]));
    } else {
      throw new ProtocolError(`an item of type ${item} is out of place`);
    }
  }

  private readSnapshot(input: ByteReader): void {
    const handle = input.varint();
    const centre = { x: input.f64(), y: input.f64(), z: input.f64() };
    check(handle < MAX_HANDLES, "a handle is out of range");
    check(Math.hypot(centre.x, centre.y, centre.z) < MAX_CENTRE_METRES, "a centre is out of range");
    this.readChunk(input, this.scene.open(handle, centre), input.varint());
  }

  private readChunk(input: ByteReader, region: Region, tick: number): void {
    check(tick <= this.tick, "a region is ahead of the view");
    region.tick = tick;
    new ChunkReader(input, this.schema, this.scene, region).run(this.events);
  }

  private readPart(input: ByteReader): void {
    check(this.missingBytes > 0, "a part continues nothing");
    const part = input.bytes(Math.min(this.missingBytes, input.remaining));
    this.parts.set(part, this.parts.length - this.missingBytes);
    this.missingBytes -= part.length;
    if (this.missingBytes > 0) return;
    const whole = new ByteReader(this.parts);
    this.parts = new Uint8Array();
    while (whole.remaining > 0) this.readWholeItem(whole, whole.varint());
  }
}
