// The regions that a client holds, and the entities that they add up to.
import { check } from "./bytes.js";
import type { Motion, Vec3 } from "./motion.js";
import type { EntityId, Fields } from "./records.js";
import type { KindSchema } from "./schema.js";

const MAX_ENTITIES = 2 ** 20;

/** All that one region knows of an entity. */
export interface Replica {
  readonly id: EntityId;
  readonly kind: KindSchema;
  readonly carrier: EntityId | undefined;
  readonly region: Region;
  /** Of the region, when the entity entered it. */
  readonly centre: Vec3;
  readonly motion: Motion;
  /** The number of its worker. */
  owner: number;
  fields: Fields;
}

export interface Region {
  readonly centre: Vec3;
  readonly slots: Map<number, Replica>;
  tick: number;
}

/** An entity that has moved may turn up in another region. */
export type Parting = "moved" | "gone";

interface Entity {
  readonly replicas: Replica[];
  /** What is shown once it has no other. */
  latest: Replica;
  isAnnounced: boolean;
  /** If it last moved, the scene's `clearings` at that time. */
  awaitedIn: number | undefined;
  missingSince: number | undefined;
}

export interface Turnover {
  readonly entered: EntityId[];
  readonly left: EntityId[];
}

function newestOf({ replicas, latest }: Entity): Replica {
  let newest = replicas[0] ?? latest;
  for (const replica of replicas) if (replica.region.tick > newest.region.tick) newest = replica;
  return newest;
}

/**
 * A budget can leave regions at different ticks, so an entity that has changed region may be in two
 * of them, or in none. It is still one entity, and stays in view.
 */
export class Scene {
  private readonly regions = new Map<number, Region>();
  private readonly entities = new Map<EntityId, Entity>();
  /** Those that are new, or in no region. */
  private readonly unsettled = new Set<Entity>();
  private replicaCount = 0;
  private clearings = 0;

  get size(): number {
    return this.entities.size;
  }

  find(id: EntityId): Replica | undefined {
    const entity = this.entities.get(id);
    return entity && newestOf(entity);
  }

  all(): Replica[] {
    const all = [];
    for (const entity of this.entities.values()) all.push(newestOf(entity));
    return all;
  }

  region(handle: number): Region {
    const region = this.regions.get(handle);
    check(region !== undefined, "a region is not open");
    return region;
  }

  /** It is then empty, whether or not it was open. */
  open(handle: number, centre: Vec3): Region {
    this.close(handle, "moved");
    const region = { centre, slots: new Map<number, Replica>(), tick: 0 };
    this.regions.set(handle, region);
    return region;
  }

  close(handle: number, parting: Parting = "gone"): void {
    const region = this.regions.get(handle);
    region?.slots.forEach((_, slot) => this.leave(region, slot, parting));
    this.regions.delete(handle);
  }

  closeAll(): void {
    for (const handle of this.regions.keys()) this.close(handle);
    this.clearings++;
  }

  enter(slot: number, replica: Replica): void {
    const { id, region } = replica;
    this.leave(region, slot, "gone");
    const hasRoom = this.replicaCount < MAX_ENTITIES && this.size < 2 * MAX_ENTITIES;
    check(hasRoom, "the view has too many entities");
    const entity = this.entities.get(id) ?? this.add(replica);
    const isThere = entity.replicas.some((other) => other.region === region);
    check(!isThere, "a region has an entity twice");
    region.slots.set(slot, replica);
    entity.replicas.push(replica);
    entity.latest = replica;
    this.replicaCount++;
  }

  leave(region: Region, slot: number, parting: Parting): void {
    const replica = region.slots.get(slot);
    const entity = replica && this.entities.get(replica.id);
    if (!entity) return;
    region.slots.delete(slot);
    entity.replicas.splice(entity.replicas.indexOf(replica), 1);
    this.replicaCount--;
    if (entity.replicas.length > 0) return;
    entity.latest = replica;
    entity.awaitedIn = parting === "moved" ? this.clearings : undefined;
    entity.missingSince = undefined;
    this.unsettled.add(entity);
  }

  /** Ends a section. An entity that has moved is awaited until it has been missing for `patience`. */
  settle(tick: number, patience: number): Turnover {
    const turnover: Turnover = { entered: [], left: [] };
    for (const entity of this.unsettled) {
      const { id } = entity.latest;
      if (entity.replicas.length > 0) {
        if (!entity.isAnnounced) turnover.entered.push(id);
        entity.isAnnounced = true;
      } else {
        entity.missingSince ??= tick;
        const mayTurnUp = entity.isAnnounced && entity.awaitedIn === this.clearings;
        if (mayTurnUp && tick - entity.missingSince < patience) continue;
        if (entity.isAnnounced) turnover.left.push(id);
        this.entities.delete(id);
      }
      this.unsettled.delete(entity);
    }
    return turnover;
  }

  private add(latest: Replica): Entity {
    const entity = {
      replicas: [],
      latest,
      isAnnounced: false,
      awaitedIn: undefined,
      missingSince: undefined,
    };
    this.entities.set(latest.id, entity);
    this.unsettled.add(entity);
    return entity;
  }
}
