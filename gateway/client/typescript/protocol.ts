// The numbers of the client protocol, which docs/client-protocol.md describes.

export const PROTOCOL_VERSION = 1;
export const MAX_CLIENT_MESSAGE_BYTES = 8192;
export const MAX_UNSETTLED_COMMANDS = 256;

export const ClientMessage = { hello: 1, commands: 2, logout: 3, pong: 4 } as const;
export const GatewayMessage = { welcome: 1, frame: 2, close: 3, ping: 4 } as const;

/** The bits of a frame's second byte. */
export const FramePart = {
  settled: 1,
  rejected: 2,
  generation: 4,
  possession: 8,
  events: 16,
  rolledBack: 32,
  all: 63,
} as const;

/** A WebSocket's close code is this plus the number of its reason. */
export const CLOSE_CODE_BASE = 4000;
export const MALFORMED = 32;
export const LOGGED_OUT = 1;
/** This reason and those above it end only the connection. */
export const LINK_LOST = 48;

const CLOSE_REASONS = {
  1: "logged_out",
  2: "replaced",
  3: "kicked",
  4: "expired",
  16: "wrong_version",
  17: "bad_ticket",
  18: "ticket_expired",
  19: "container_full",
  20: "unavailable",
  32: "malformed",
  33: "oversized",
  34: "flood",
  48: "link_lost",
  49: "silent",
  50: "too_slow",
  51: "gateway_draining",
  52: "gateway_full",
  53: "schema_changed",
  54: "world_stopping",
} as const;

const REJECTIONS = {
  1: "unknown_type",
  2: "bad_value",
  3: "role",
  4: "rate",
  5: "not_in_view",
  6: "check",
  7: "rolled_back",
} as const;

export const FIRST_GAME_REJECTION = 128;

/** "unknown" is a reason of a newer gateway. */
export type CloseReason = (typeof CLOSE_REASONS)[keyof typeof CLOSE_REASONS] | "unknown";
export type Rejection = (typeof REJECTIONS)[keyof typeof REJECTIONS] | "game" | "unknown";

export function closeReasonOf(number: number): CloseReason {
  const names: Partial<Record<number, CloseReason>> = CLOSE_REASONS;
  return names[number] ?? "unknown";
}

export function rejectionOf(number: number): Rejection {
  const names: Partial<Record<number, Rejection>> = REJECTIONS;
  return number >= FIRST_GAME_REJECTION ? "game" : (names[number] ?? "unknown");
}
