// Works out the world's present tick, between frames and while none come.

/** A frame further than this from the estimate is believed at once. */
const JUMP_SECONDS = 0.25;
/** How much of a smaller error each frame corrects, which smooths the network's jitter away. */
const GAIN = 0.05;

export class TickClock {
  private tick = 0;
  private heard = 0;
  /** When the estimate was `tick`. Nothing while the clock stands. */
  private sinceMs: number | undefined;
  private tickHz = 1;

  at(nowMs: number): number {
    return this.tick + ((nowMs - (this.sinceMs ?? nowMs)) * this.tickHz) / 1000;
  }

  /** With the view's tick, after each frame. */
  observe(tick: number, tickHz: number, nowMs: number): void {
    // A view's tick stands still while nothing changes, and then tells nothing of the time.
    if (tick === this.heard) return;
    const error = tick - this.at(nowMs);
    const isNear = this.sinceMs !== undefined && Math.abs(error) < JUMP_SECONDS * tickHz;
    this.tick = isNear ? tick - (1 - GAIN) * error : tick;
    this.heard = tick;
    this.sinceMs = nowMs;
    this.tickHz = tickHz;
  }

  /** Until the next frame, so that nothing glides off while there is no connection. */
  stop(nowMs: number): void {
    this.tick = this.at(nowMs);
    this.heard = 0;
    this.sinceMs = undefined;
  }
}
