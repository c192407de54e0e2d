// The entities as they are drawn: eased towards the view, so that no correction shows as a jump.
import type { EntityId, SeenEntity } from "../../client/typescript";
import { distance } from "./ground";

const EASE_MS = 60;
const FADE_IN_MS = 300;
/** Anything that moves further at once has been teleported. */
const LEAP_METRES = 25;

export interface Figure {
  entity: SeenEntity;
  x: number;
  z: number;
  yawDegrees: number;
  opacity: number;
}

export class Figures {
  private byId = new Map<EntityId, Figure>();

  find(id: EntityId): Figure | undefined {
    return this.byId.get(id);
  }

  all(): Iterable<Figure> {
    return this.byId.values();
  }

  follow(entities: readonly SeenEntity[], elapsedMs: number): void {
    const share = 1 - Math.exp(-elapsedMs / EASE_MS);
    const before = this.byId;
    this.byId = new Map();
    for (const entity of entities) {
      const { position, yawDegrees } = entity;
      let figure = before.get(entity.id);
      if (!figure || distance(figure, position) > LEAP_METRES) {
        figure = { entity, x: position.x, z: position.z, yawDegrees, opacity: 0 };
      }
      const turn = yawDegrees - figure.yawDegrees;
      figure.entity = entity;
      figure.x += (position.x - figure.x) * share;
      figure.z += (position.z - figure.z) * share;
      figure.yawDegrees += (turn - 360 * Math.round(turn / 360)) * share;
      figure.opacity = Math.min(figure.opacity + elapsedMs / FADE_IN_MS, 1);
      this.byId.set(entity.id, figure);
    }
  }
}
