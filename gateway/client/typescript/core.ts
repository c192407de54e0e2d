// A client's side of the protocol, with no I/O and no clock: docs/client-protocol.md.
import { ByteReader, ByteWriter, check, entryOf, ProtocolError } from "./bytes.js";
import { CommandLog } from "./commands.js";
import type { Closed, Heard, Notice, Rejected } from "./notices.js";
import * as protocol from "./protocol.js";
import { ClientMessage, FramePart, GatewayMessage } from "./protocol.js";
import { packRecord, readRecord, type EntityId, type Fields } from "./records.js";
import { EMPTY_SCHEMA, readSchema, type Schema } from "./schema.js";
import { SectionReader } from "./sections.js";
import { View } from "./view.js";

export type State = "disconnected" | "joining" | "playing" | "ended";
export type SessionKind = "player" | "bot";

/** The entity that the client controls, with its owner-only fields. */
export interface Possession {
  readonly id: EntityId;
  readonly kind: string;
  readonly ownerFields: Fields;
}

function readRejection(input: ByteReader): Rejected {
  const sequence = input.varint();
  const code = input.u8();
  return { type: "rejected", sequence, reason: protocol.rejectionOf(code), code };
}

/**
 * One session, through any number of connections. Its transport:
 *
 * 1. connects to any gateway while the state is "disconnected", and calls `onOpened`;
 * 2. passes each binary message to `onMessage`, and sends what `takeOutgoing` gives, in order;
 * 3. calls `onClosed` if the connection ends, or has been silent for 5 s;
 * 4. drops the connection once the state is "disconnected" or "ended".
 */
export class Core {
  private currentState: State = "disconnected";
  private session = 0;
  private generation = 0;
  private characterId: EntityId = 0n;
  private controlled: Possession | undefined;
  private sections = new SectionReader(EMPTY_SCHEMA);
  private currentView = new View(this.sections);
  private outgoing: Uint8Array[] = [];
  private readonly commands = new CommandLog();

  /**
   * @param ticket For the next connection. An empty one asks for anonymous play, and the welcome
   * then replaces it with the one to come back with.
   */
  constructor(
    public ticket = "",
    private readonly kind: SessionKind = "player",
  ) {}

  get state(): State {
    return this.currentState;
  }

  /** Every command up to this one has been applied or rejected. */
  get settled(): number {
    return this.commands.settled;
  }

  /** This and the next three are empty until the first welcome. */
  get schema(): Schema {
    return this.sections.schema;
  }

  get character(): EntityId {
    return this.characterId;
  }

  get possession(): Possession | undefined {
    return this.controlled;
  }

  /** Each welcome brings a new one. */
  get view(): View {
    return this.currentView;
  }

  /**
   * Gives the command's sequence number. Between two connections, a command waits for the next.
   * Gives nothing, and sends nothing, before the first welcome, once the session is ending, and
   * while 255 are unsettled. Throws a TypeError if the command does not fit the schema.
   */
  send(command: string, fields: Fields = {}): number | undefined {
    if (this.session === 0 || this.state === "ended") return undefined;
    const type = this.schema.commands.find(({ name }) => name === command);
    if (!type) throw new TypeError(`the game has no command "${command}"`);
    return this.commands.add(type, packRecord(type, fields));
  }

  /** Ends the session once the commands before it have been applied. */
  logOut(): Notice[] {
    if (this.session === 0) return this.abandon();
    this.commands.logOut();
    return [];
  }

  /** Gives the session up without a word to the gateway, which lets it expire. */
  abandon(): Notice[] {
    return this.state === "ended" ? [] : [this.disconnect(protocol.LOGGED_OUT)];
  }

  onOpened(): void {
    if (this.state === "ended") return;
    this.currentState = "joining";
    this.commands.rewind();
    const hello = new ByteWriter().u8(ClientMessage.hello).varint(protocol.PROTOCOL_VERSION);
    hello.string(this.ticket).u8(this.kind === "bot" ? 1 : 0);
    hello.varint(this.session).varint(this.generation);
    hello.varint(this.commands.settled).varint(this.commands.sent);
    this.outgoing = [hello.finish()];
  }

  /** Takes untrusted bytes. A malformed message ends the session, with the reason "malformed". */
  onMessage(message: Uint8Array): Notice[] {
    if (this.state !== "joining" && this.state !== "playing") return [];
    try {
      return this.read(new ByteReader(message));
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.startView(this.schema);
      const text = `the gateway sent a malformed message: ${error.message}`;
      return [this.disconnect(protocol.MALFORMED, text)];
    }
  }

  /** With the WebSocket's close code, if it had one. Also for a connection that never opened. */
  onClosed(code = 0, text = ""): Notice[] {
    if (this.state === "ended") return [];
    const reason = code - protocol.CLOSE_CODE_BASE;
    return [this.disconnect(reason > 0 && reason < 256 ? reason : protocol.LINK_LOST, text)];
  }

  takeOutgoing(): Uint8Array[] {
    const messages = this.outgoing;
    this.outgoing = [];
    if (this.state === "playing") messages.push(...this.commands.write(this.schema));
    return messages;
  }

  private read(input: ByteReader): Notice[] {
    const type = input.u8();
    if (type === GatewayMessage.welcome && this.state === "joining") return this.readWelcome(input);
    if (type === GatewayMessage.frame && this.state === "playing") return this.readFrame(input);
    if (type === GatewayMessage.close) {
      const reason = input.u8();
      const code = input.varint();
      return [this.disconnect(reason, input.string(), code)];
    }
    check(type === GatewayMessage.ping, `a message of type ${type} is out of place`);
    if (this.outgoing.length === 0) this.outgoing.push(Uint8Array.of(ClientMessage.pong));
    return [];
  }

  private readWelcome(input: ByteReader): Notice[] {
    const isResume = this.session !== 0;
    this.session = input.varint();
    this.generation = input.varint();
    this.characterId = input.u64();
    this.ticket = input.string() || this.ticket;
    this.startView(readSchema(input));
    check(this.session !== 0, "the session is 0");
    check(input.remaining === 0, "the welcome is too long");
    this.currentState = "playing";
    return [{ type: "welcome", isResume }];
  }

  private readFrame(input: ByteReader): Notice[] {
    const parts = input.u8();
    check(parts <= FramePart.all, "a frame has an unknown part");
    if (parts & FramePart.settled) this.commands.settle(input.varint());
    const rejections = parts & FramePart.rejected ? input.list(readRejection) : [];
    if (parts & FramePart.generation) this.generation = input.varint();
    if (parts & FramePart.possession) this.controlled = this.readPossession(input);
    const told = parts & FramePart.events ? input.list(() => this.readEvent(input)) : [];
    const { entered, left, events } = this.sections.apply(input);
    return [
      ...(parts & FramePart.rolledBack ? [{ type: "rolledBack" } as const] : []),
      ...rejections,
      ...told,
      ...events.map((event): Heard => ({ type: "event", ...event })),
      { type: "frame", entered, left },
    ];
  }

  private readPossession(input: ByteReader): Possession | undefined {
    const id = input.u64();
    if (id === 0n) return undefined;
    const kind = entryOf(this.schema.kinds, input.varint(), "kind");
    return { id, kind: kind.name, ownerFields: readRecord(input, kind.ownerFields) };
  }

  private readEvent(input: ByteReader): Heard {
    const { name, fields } = entryOf(this.schema.events, input.varint(), "event");
    return { type: "event", name, fields: readRecord(input, fields) };
  }

  private startView(schema: Schema): void {
    this.sections = new SectionReader(schema);
    this.currentView = new View(this.sections);
    this.controlled = undefined;
  }

  private disconnect(reason: number, text = "", code = 0): Closed {
    const isFinal = reason < protocol.LINK_LOST;
    this.currentState = isFinal ? "ended" : "disconnected";
    this.outgoing = [];
    return { type: "closed", reason: protocol.closeReasonOf(reason), code, text, isFinal };
  }
}
