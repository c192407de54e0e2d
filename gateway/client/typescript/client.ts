// A session over WebSocket, which reconnects and resumes by itself: docs/clients.md.
import { TickClock } from "./clock.js";
import { Core, type Possession, type SessionKind, type State } from "./core.js";
import { Link, type SocketClass } from "./link.js";
import type { Closed, Notice } from "./notices.js";
import type { EntityId, Fields } from "./records.js";
import type { Schema } from "./schema.js";
import type { View } from "./view.js";

const SILENCE_MS = 5000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
/** A connection that ends sooner after its welcome counts as a failure, so that none loops hot. */
const STEADY_MS = 1000;

export interface ClientOptions {
  /** Such as "wss://play.example.com/ws". They are tried in turn, from the first. */
  gateways: readonly string[];
  /** A function is asked before each connection, since tickets expire. None is anonymous play. */
  ticket?: string | (() => Promise<string>);
  kind?: SessionKind;
  /** By default the global one, which Node has from version 22. */
  WebSocket?: SocketClass;
  /** How long a connection may be silent before it is given up. By default 5,000. */
  silenceMs?: number;
}

/** The session has ended, or was refused. */
export class SessionEndedError extends Error {
  override readonly name = "SessionEndedError";

  constructor(readonly closed: Closed) {
    super(closed.text ? `${closed.reason}: ${closed.text}` : closed.reason);
  }
}

type NoticeOf<Type> = Extract<Notice, { type: Type }>;

function checkedSocketClass({ gateways, WebSocket: given }: ClientOptions): SocketClass {
  if (gateways.length === 0) throw new TypeError("a client needs at least one gateway");
  const wrong = gateways.find((url) => !/^wss?:\/\/./.test(url));
  if (wrong !== undefined) throw new TypeError(`"${wrong}" does not begin with ws:// or wss://`);
  if (given) return given;
  if ("WebSocket" in globalThis) return WebSocket;
  throw new TypeError('there is no global WebSocket; pass that of the package "ws" as an option');
}

/** Starts to connect when it is made, and keeps trying until the session ends. */
export class Client {
  private readonly core: Core;
  private readonly Socket: SocketClass;
  private readonly clock = new TickClock();
  private readonly listeners = new Set<(notice: Notice) => void>();
  private link: Link | undefined;
  private retry: ReturnType<typeof setTimeout> | undefined;
  private attempts = 0;
  private failures = 0;
  private welcomedMs = Infinity;
  private ending: Closed | undefined;
  /** The command whose round trip is being timed. */
  private timed: { sequence: number; sentMs: number } | undefined;
  private readonly measured = { bytesReceived: 0, bytesSent: 0, roundTripMs: NaN };

  constructor(private readonly options: ClientOptions) {
    this.Socket = checkedSocketClass(options);
    this.core = new Core(typeof options.ticket === "string" ? options.ticket : "", options.kind);
    this.connectAfter(0);
  }

  get state(): State {
    return this.core.state;
  }

  /** In anonymous play, the one with which this character comes back. */
  get ticket(): string {
    return this.core.ticket;
  }

  get schema(): Schema {
    return this.core.schema;
  }

  get character(): EntityId {
    return this.core.character;
  }

  get possession(): Possession | undefined {
    return this.core.possession;
  }

  /** Each welcome brings a new one, so do not keep it. */
  get view(): View {
    return this.core.view;
  }

  /** Every command up to this one has been applied or rejected. */
  get settled(): number {
    return this.core.settled;
  }

  /** The round trip is from a recent command to the frame that settled it, and NaN before one. */
  get statistics(): { bytesReceived: number; bytesSent: number; roundTripMs: number } {
    return { ...this.measured };
  }

  /** The tick at which to draw the view now. It stands still between connections. */
  now(): number {
    return this.clock.at(performance.now());
  }

  /** Gives a function that removes the listener. */
  on<Type extends Notice["type"]>(
    type: Type,
    listener: (notice: NoticeOf<Type>) => void,
  ): () => void {
    const filter = (notice: Notice) => {
      if (notice.type === type) listener(notice as NoticeOf<Type>);
    };
    this.listeners.add(filter);
    return () => void this.listeners.delete(filter);
  }

  /** Resolves once `condition` holds while playing. Rejects with a SessionEndedError. */
  until(condition: () => boolean = () => true): Promise<void> {
    return new Promise((resolve, reject) => {
      const look = () => {
        if (this.ending) reject(new SessionEndedError(this.ending));
        else if (this.state === "playing" && condition()) resolve();
        else return;
        this.listeners.delete(look);
      };
      this.listeners.add(look);
      look();
    });
  }

  /** As `Core.send`. Commands that are sent together go in one message. */
  send(command: string, fields?: Fields): number | undefined {
    const sequence = this.core.send(command, fields);
    if (sequence === undefined) return undefined;
    if (this.state === "playing") this.timed ??= { sequence, sentMs: performance.now() };
    queueMicrotask(() => this.flush());
    return sequence;
  }

  /** Ends the session once its commands have been applied, and resolves with how it ended. */
  logOut(): Promise<Closed> {
    const ended = new Promise<Closed>((resolve) => {
      if (this.ending) resolve(this.ending);
      else this.on("closed", (closed) => closed.isFinal && resolve(closed));
    });
    this.handle(this.core.logOut());
    return ended;
  }

  /** Stops at once. The character lingers as after a dropped link, and commands may be lost. */
  close(): void {
    this.handle(this.core.abandon());
  }

  private connectAfter(pauseMs: number): void {
    this.retry = setTimeout(() => {
      this.connect().catch((error: unknown) => this.handle(this.core.onClosed(0, String(error))));
    }, pauseMs);
  }

  private async connect(): Promise<void> {
    const { gateways, ticket, silenceMs = SILENCE_MS } = this.options;
    if (typeof ticket === "function") this.core.ticket = await ticket();
    if (this.ending) return;
    const socket = new this.Socket(gateways[this.attempts++ % gateways.length] ?? "");
    const listener = {
      onOpened: () => {
        this.core.onOpened();
        this.flush();
      },
      onMessage: (message: Uint8Array) => {
        this.measured.bytesReceived += message.length;
        this.handle(this.core.onMessage(message));
      },
      onClosed: (code: number, text?: string) => this.handle(this.core.onClosed(code, text)),
    };
    this.link = new Link(socket, listener, silenceMs);
  }

  private flush(): void {
    for (const message of this.core.takeOutgoing()) {
      this.measured.bytesSent += message.length;
      this.link?.send(message);
    }
  }

  /** Listeners come last, so that one which throws leaves the client sound. */
  private handle(notices: Notice[]): void {
    const nowMs = performance.now();
    const last = notices.at(-1);
    if (last?.type === "welcome") this.welcomedMs = nowMs;
    if (last?.type === "frame") this.onFrame(nowMs);
    if (last?.type === "closed") this.onClosed(last, nowMs);
    this.flush();
    for (const notice of notices) for (const listener of [...this.listeners]) listener(notice);
  }

  private onFrame(nowMs: number): void {
    this.clock.observe(this.view.tick, this.schema.tickHz, nowMs);
    if (!this.timed || this.timed.sequence > this.settled) return;
    this.measured.roundTripMs = nowMs - this.timed.sentMs;
    this.timed = undefined;
  }

  private onClosed(closed: Closed, nowMs: number): void {
    this.link?.close();
    this.link = undefined;
    this.timed = undefined;
    this.clock.stop(nowMs);
    clearTimeout(this.retry);
    if (closed.isFinal) {
      this.ending = closed;
      return;
    }
    this.failures = nowMs - this.welcomedMs > STEADY_MS ? 0 : this.failures + 1;
    this.welcomedMs = Infinity;
    // Every gateway is tried once before the first pause. Chance keeps a crowd of clients apart.
    const rounds = Math.floor(this.failures / this.options.gateways.length);
    const pauseMs = Math.min(FIRST_PAUSE_MS * (2 ** rounds - 1), LONGEST_PAUSE_MS);
    this.connectAfter((pauseMs * (1 + Math.random())) / 2);
  }
}
