// Applies a chunk, the bit string of one region's changes: docs/client-protocol-views.md.
import { BitReader } from "./bits.js";
import { check, entryOf, ProtocolError, type ByteReader } from "./bytes.js";
import { add, advance, MOST_STEPS, toMetres, YAW_AHEAD } from "./motion.js";
import type { Motion, Quaternion, Vec3 } from "./motion.js";
import { readRecord, readValue, type EntityId, type Fields } from "./records.js";
import type { Region, Replica, Scene } from "./scene.js";
import type { Schema } from "./schema.js";

const Change = {
  groundMotion: 0,
  enter: 1,
  fields: 2,
  moved: 3,
  gone: 4,
  motion: 5,
  event: 6,
  attitude: 7,
  owner: 8,
} as const;

/** Of each number's code. */
const Order = {
  change: 0,
  slot: 4,
  small: 1,
  age: 0,
  idCount: 12,
  position: 10,
  velocity: 8,
  correction: 3,
  acceleration: 7,
  coarseAcceleration: 4,
} as const;

const COARSE_STEPS = 8;
const YAW_BITS = 8;
const MAX_SLOTS = 16_384;
const MAX_EVENTS_IN_SECTION = 2 ** 18;
const FLOAT = { name: "", type: "float", size: 4 } as const;

/** Something that happened once, such as a hit or a line of chat. */
export interface GameEvent {
  readonly name: string;
  readonly fields: Fields;
  /** Where it happened. An event for this client alone has none. */
  readonly position?: Vec3;
}

export class ChunkReader {
  private readonly input: BitReader;

  constructor(
    source: ByteReader,
    private readonly schema: Schema,
    private readonly scene: Scene,
    private readonly region: Region,
  ) {
    this.input = new BitReader(source);
  }

  /** Adds the chunk's events to `events`. */
  run(events: GameEvent[]): void {
    while (this.input.flag()) {
      const change = this.input.number(Order.change);
      if (change === Change.event) {
        check(events.length < MAX_EVENTS_IN_SECTION, "a section has too many events");
        events.push(this.readEvent());
        continue;
      }
      const slot = this.below(MAX_SLOTS, Order.slot);
      if (change === Change.enter) this.scene.enter(slot, this.readReplica());
      else this.readChange(change, slot);
    }
  }

  private readChange(change: number, slot: number): void {
    const replica = this.region.slots.get(slot);
    check(replica !== undefined, "a change names an empty slot");
    switch (change) {
      case Change.groundMotion:
      case Change.motion:
        this.readMotionChange(replica.motion, change === Change.motion);
        break;
      case Change.fields:
        replica.fields = this.readChangedFields(replica);
        break;
      case Change.moved:
      case Change.gone:
        this.scene.leave(this.region, slot, change === Change.moved ? "moved" : "gone");
        break;
      case Change.attitude:
        replica.motion.attitude = this.readAttitude();
        break;
      case Change.owner:
        replica.owner = this.input.number(Order.small);
        break;
      default:
        throw new ProtocolError(`there is no change of type ${change}`);
    }
  }

  private readReplica(): Replica {
    const { input, region } = this;
    const id = this.readId();
    const kind = entryOf(this.schema.kinds, input.number(Order.small), "kind");
    const owner = input.number(Order.small);
    const carrier = input.flag() ? this.readId() : undefined;
    const motion = this.readMotion();
    const fields = readRecord(input, kind.fields);
    return { id, kind, carrier, region, centre: region.centre, motion, owner, fields };
  }

  private readMotion(): Motion {
    const position = this.readSteps(Order.position);
    const isMoving = this.input.flag();
    const velocity = isMoving ? this.readSteps(Order.velocity) : { x: 0, y: 0, z: 0 };
    const tick = isMoving ? this.readTick() : 0;
    const yaw = this.readYaw();
    const attitude = this.input.flag() ? this.readAttitude() : undefined;
    return { position, velocity, tick, yaw, attitude };
  }

  private readMotionChange(motion: Motion, hasHeight: boolean): void {
    const { position, velocity } = motion;
    advance(motion, this.readTick(), this.schema.tickHz);
    const isCoarse = this.input.flag();
    const order = isCoarse ? Order.coarseAcceleration : Order.acceleration;
    const unit = isCoarse ? COARSE_STEPS : 1;
    position.x = this.stepsFrom(position.x, Order.correction);
    velocity.x = this.stepsFrom(velocity.x, order, unit);
    if (hasHeight) {
      position.y = this.stepsFrom(position.y, Order.correction);
      velocity.y = this.stepsFrom(velocity.y, order, unit);
    }
    position.z = this.stepsFrom(position.z, Order.correction);
    velocity.z = this.stepsFrom(velocity.z, order, unit);
    if (this.input.flag()) motion.yaw = this.readYaw();
  }

  /** A new object, since the game may hold the old one. */
  private readChangedFields({ kind, fields }: Replica): Fields {
    const changed = { ...fields };
    for (const field of kind.fields) {
      if (this.input.flag()) changed[field.name] = readValue(this.input, field);
    }
    return changed;
  }

  private readEvent(): GameEvent {
    const type = entryOf(this.schema.events, this.input.number(Order.small), "event");
    const position = add(this.region.centre, toMetres(this.readSteps(Order.position)));
    return { name: type.name, fields: readRecord(this.input, type.fields), position };
  }

  private readId(): EntityId {
    const high = this.below(2 ** 16, Order.small);
    const low = this.below(2 ** 24, Order.small) * 2 ** 24 + this.below(2 ** 24, Order.idCount);
    check(high + low > 0, "an entity's id is 0");
    return (BigInt(high) << 48n) | BigInt(low);
  }

  private readTick(): number {
    return this.region.tick - this.below(this.region.tick + 1, Order.age);
  }

  private readYaw(): number {
    return this.input.flag() ? this.input.bits(YAW_BITS) : YAW_AHEAD;
  }

  private readSteps(order: number): Vec3 {
    return {
      x: this.stepsFrom(0, order),
      y: this.input.flag() ? this.stepsFrom(0, order) : 0,
      z: this.stepsFrom(0, order),
    };
  }

  private readAttitude(): Quaternion {
    const part = () => Number(readValue(this.input, FLOAT));
    const attitude = { x: part(), y: part(), z: part(), w: part() };
    const lengthSquared = Math.hypot(attitude.x, attitude.y, attitude.z, attitude.w) ** 2;
    check(Math.abs(lengthSquared - 1) < 0.001, "an attitude is not a rotation");
    return attitude;
  }

  private stepsFrom(start: number, order: number, unit = 1): number {
    const steps = start + this.input.signed(order) * unit;
    check(Math.abs(steps) <= MOST_STEPS, "a position or velocity is out of range");
    return steps;
  }

  private below(limit: number, order: number): number {
    const number = this.input.number(order);
    check(number < limit, "a slot, id or age is out of range");
    return number;
  }
}
