// Tessera's client for browsers and Node: docs/clients.md.
export type { GameEvent } from "./chunk.js";
export { Client, SessionEndedError, type ClientOptions } from "./client.js";
export { Core, type Possession, type SessionKind, type State } from "./core.js";
export type { Socket, SocketClass } from "./link.js";
export type { Vec3 } from "./motion.js";
export type { Closed, Frame, Heard, Notice, Rejected, RolledBack, Welcome } from "./notices.js";
export type { CloseReason, Rejection } from "./protocol.js";
export type { EntityId, Fields, Value } from "./records.js";
export type { FieldSchema, FieldType, KindSchema, Schema, TypeSchema } from "./schema.js";
export type { SeenEntity, View } from "./view.js";
