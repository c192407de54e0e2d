// What a session tells the game that holds it.
import type { GameEvent } from "./chunk.js";
import type { CloseReason, Rejection } from "./protocol.js";
import type { EntityId } from "./records.js";

/** The character is in the world, and the view starts afresh. */
export interface Welcome {
  readonly type: "welcome";
  readonly isResume: boolean;
}

/** A frame has been applied. It follows the frame's other notices. */
export interface Frame {
  readonly type: "frame";
  readonly entered: readonly EntityId[];
  readonly left: readonly EntityId[];
}

export interface Heard extends GameEvent {
  readonly type: "event";
}

export interface Rejected {
  readonly type: "rejected";
  readonly sequence: number;
  readonly reason: Rejection;
  /** As on the wire: for the reason "game", 128 plus the game's own. */
  readonly code: number;
}

/** A worker has crashed, and the character is back at its last save. */
export interface RolledBack {
  readonly type: "rolledBack";
}

/** A connection has ended, or could not be made. */
export interface Closed {
  readonly type: "closed";
  readonly reason: CloseReason;
  /** The game's, for a kick. */
  readonly code: number;
  /** For people. It may be empty. */
  readonly text: string;
  /** Whether the session is over too. If not, it will be resumed. */
  readonly isFinal: boolean;
}

export type Notice = Welcome | Frame | Heard | Rejected | RolledBack | Closed;
