// Numbers a session's commands, and keeps each until it is settled, to send again after a resume.
import { ByteWriter, check } from "./bytes.js";
import { ClientMessage, MAX_CLIENT_MESSAGE_BYTES, MAX_UNSETTLED_COMMANDS } from "./protocol.js";
import { areAlike, type Schema, type TypeSchema } from "./schema.js";

// Room for a command's type and length.
const COMMAND_OVERHEAD_BYTES = 16;

type Entry = { type: TypeSchema; record: Uint8Array } | "logout";

/** The type's place in this build's schema; or else one past the last, which is rejected. */
function placeOf(type: TypeSchema, { commands }: Schema): number {
  const place = commands.findIndex((other) => other.name === type.name);
  const namesake = commands[place];
  return namesake && (namesake === type || areAlike(namesake, type)) ? place : commands.length;
}

export class CommandLog {
  /** Every command up to this one has been applied or rejected. */
  settled = 0;
  /** The last that has gone out on any connection. */
  sent = 0;

  /** The last that has gone out on this connection. */
  private written = 0;
  /** From the one after `forgotten`. A settled one stays until this connection has had it. */
  private readonly entries: Entry[] = [];
  private forgotten = 0;
  private isLoggingOut = false;

  private get last(): number {
    return this.forgotten + this.entries.length;
  }

  /** Gives its sequence number, or nothing if there is no room or the session is ending. */
  add(type: TypeSchema, record: Uint8Array): number | undefined {
    // The last place is kept for a logout.
    if (this.isLoggingOut || this.entries.length + 1 >= MAX_UNSETTLED_COMMANDS) return undefined;
    this.entries.push({ type, record });
    return this.last;
  }

  logOut(): void {
    if (!this.isLoggingOut) this.entries.push("logout");
    this.isLoggingOut = true;
  }

  settle(sequence: number): void {
    check(sequence >= this.settled && sequence <= this.sent, "a frame settles the wrong command");
    this.settled = sequence;
    this.forget();
  }

  /** For a new connection. */
  rewind(): void {
    this.written = this.settled;
    this.forget();
    // A rollback can undo a logout that was settled.
    if (this.isLoggingOut && this.entries.length === 0) this.entries.push("logout");
  }

  /** The messages for all that this connection has not had. */
  write(schema: Schema): Uint8Array[] {
    const messages: ByteWriter[] = [];
    for (const entry of this.entries.slice(this.written - this.forgotten)) {
      const sequence = ++this.written;
      if (entry === "logout") {
        messages.push(new ByteWriter().u8(ClientMessage.logout).varint(sequence));
        break;
      }
      const room = MAX_CLIENT_MESSAGE_BYTES - COMMAND_OVERHEAD_BYTES - entry.record.length;
      let message = messages.at(-1);
      if (!message || message.length > room) {
        message = new ByteWriter().u8(ClientMessage.commands).varint(sequence);
        messages.push(message);
      }
      message.varint(placeOf(entry.type, schema)).string(entry.record);
    }
    this.sent = Math.max(this.sent, this.written);
    this.forget();
    return messages.map((message) => message.finish());
  }

  private forget(): void {
    const done = Math.min(this.settled, this.written);
    this.entries.splice(0, done - this.forgotten);
    this.forgotten = done;
  }
}
