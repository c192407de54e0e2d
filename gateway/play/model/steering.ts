// Turns a heading or a goal into `walk` commands, and sends as few as it can.
import type { Client } from "../../client/typescript";
import { distance, type Point } from "./ground";

const STILL: Point = { x: 0, z: 0 };
const BRAKING_METRES = 4;
const ARRIVAL_METRES = 0.8;
const LEAST_CHANGE = 0.03;
/** A repeat makes up for one that was rejected or rolled back, and keeps the round trip measured. */
const REPEAT_MS = 1000;

export class Steering {
  /** Where the player has asked to go. A heading takes its place. */
  goal: Point | undefined;
  private heading = STILL;
  private sent = STILL;
  private sentMs = -Infinity;

  /** Of any length. */
  head({ x, z }: Point): void {
    const length = Math.hypot(x, z);
    this.heading = length === 0 ? STILL : { x: x / length, z: z / length };
    this.goal = undefined;
  }

  update(client: Client, position: Point, nowMs: number): void {
    if (this.goal && distance(position, this.goal) < ARRIVAL_METRES) this.goal = undefined;
    const direction = this.directionFrom(position);
    const isAsSent = distance(direction, this.sent) < LEAST_CHANGE;
    if (isAsSent && nowMs - this.sentMs < REPEAT_MS) return;
    client.send("walk", { ...direction });
    this.sent = direction;
    this.sentMs = nowMs;
  }

  private directionFrom(position: Point): Point {
    if (!this.goal) return this.heading;
    const scale = 1 / Math.max(distance(position, this.goal), BRAKING_METRES);
    return { x: (this.goal.x - position.x) * scale, z: (this.goal.z - position.z) * scale };
  }
}
