// Places on the ground, which the page shows from above with +z up.

export interface Point {
  readonly x: number;
  readonly z: number;
}

export interface Landmark extends Point {
  readonly name: string;
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.z - b.z);
}

export function nearest<T>(to: Point, all: Iterable<T>, placeOf: (one: T) => Point): T | undefined {
  let best: T | undefined;
  let least = Infinity;
  for (const one of all) {
    const metres = distance(to, placeOf(one));
    if (metres < least) [best, least] = [one, metres];
  }
  return best;
}

export function distanceText(metres: number): string {
  return metres < 995 ? `${Math.round(metres / 10) * 10} m` : `${(metres / 1000).toFixed(1)} km`;
}
