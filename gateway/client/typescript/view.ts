// What a client sees of the world, at any moment.
import { add, facingOf, offsetAt, turn, type Vec3 } from "./motion.js";
import type { EntityId, Fields } from "./records.js";
import type { Replica } from "./scene.js";
import type { SectionReader } from "./sections.js";

// It ends a chain of carriers that ride on each other.
const MAX_DEPTH = 64;

/** A copy, which later frames leave as it is. */
export interface SeenEntity {
  readonly id: EntityId;
  readonly kind: string;
  readonly fields: Fields;
  /** What it rides on. */
  readonly carrier: EntityId | undefined;
  /** In the world's frame, also for a rider. */
  readonly position: Vec3;
  /** From -180 to 180, where 0 faces +z and 90 faces +x. */
  readonly yawDegrees: number;
  /** The worker that simulates it. Empty while that is not known. */
  readonly worker: string;
}

/** One connection's view. A `tick` may have a fraction, and positions are extrapolated to it. */
export class View {
  constructor(private readonly sections: SectionReader) {}

  /** The newest tick that it has heard of. It stands still while nothing changes course. */
  get tick(): number {
    return this.sections.tick;
  }

  /** False while the gateway has more to tell than the budget has let it. */
  get isComplete(): boolean {
    return this.sections.isComplete;
  }

  get size(): number {
    return this.sections.scene.size;
  }

  find(id: EntityId, tick = this.tick): SeenEntity | undefined {
    const replica = this.sections.scene.find(id);
    return replica && this.see(replica, tick);
  }

  /** In the order in which they came into view. */
  entities(tick = this.tick): SeenEntity[] {
    return this.sections.scene.all().map((replica) => this.see(replica, tick));
  }

  private see(replica: Replica, tick: number): SeenEntity {
    const { scene, schema, workers } = this.sections;
    let outermost = replica;
    let offset = offsetAt(replica.motion, tick, schema.tickHz);
    let facing = facingOf(replica.motion);
    for (let depth = 1; depth < MAX_DEPTH && outermost.carrier !== undefined; depth++) {
      const carrier = scene.find(outermost.carrier);
      if (!carrier) break;
      offset = add(offsetAt(carrier.motion, tick, schema.tickHz), turn(carrier.motion, offset));
      facing = turn(carrier.motion, facing);
      outermost = carrier;
    }
    return {
      id: replica.id,
      kind: replica.kind.name,
      fields: replica.fields,
      carrier: replica.carrier,
      position: add(outermost.centre, offset),
      yawDegrees: (Math.atan2(facing.x, facing.z) * 180) / Math.PI,
      worker: workers.get(replica.owner) ?? "",
    };
  }
}
