// Which worker has which ground. A client is told only who simulates each entity, so each entity
// colours the tile that it stands on, and the seams appear between the colours.
import type { Figure } from "./figures";

export const TILE_METRES = 8;
/** Containers change hands, so a tile that nobody has trodden on for this long is forgotten. */
const MEMORY_MS = 30_000;

export interface Tile {
  readonly column: number;
  readonly row: number;
  readonly worker: string;
  /** From 1 when it is trodden on, down to 0. */
  freshness: number;
}

function keyOf(column: number, row: number): number {
  return column * 2 ** 24 + row;
}

export class Mosaic {
  private readonly tiles = new Map<number, Tile>();

  all(): Iterable<Tile> {
    return this.tiles.values();
  }

  at(column: number, row: number): Tile | undefined {
    return this.tiles.get(keyOf(column, row));
  }

  tread(figures: Iterable<Figure>, elapsedMs: number): void {
    for (const [key, tile] of this.tiles) {
      tile.freshness -= elapsedMs / MEMORY_MS;
      if (tile.freshness <= 0) this.tiles.delete(key);
    }
    for (const { entity } of figures) {
      // A rider's worker has the deck, and perhaps not the ground.
      if (entity.carrier !== undefined || entity.worker === "") continue;
      const column = Math.floor(entity.position.x / TILE_METRES);
      const row = Math.floor(entity.position.z / TILE_METRES);
      this.tiles.set(keyOf(column, row), { column, row, worker: entity.worker, freshness: 1 });
    }
  }
}
