// The lines of the chat panel: what was said, and what has happened.
import { Store } from "../../../common/web/store";
import type { EntityId, Fields, GameEvent, Rejected, Value } from "../../client/typescript";
import { nameIn } from "./names";

const MOST_LINES = 100;
const SPEECH_MS = 6000;

export interface Line {
  readonly key: number;
  readonly atMs: number;
  readonly text: string;
  readonly speaker?: { readonly id: EntityId; readonly name: string };
}

export function valueText(value: Value): string {
  return typeof value === "number" ? String(Number(value.toFixed(2))) : String(value);
}

export function fieldTexts(fields: Fields): string[] {
  return Object.entries(fields).map(([name, value]) => `${name}: ${valueText(value)}`);
}

export class Journal {
  readonly lines = new Store<readonly Line[]>([]);
  private count = 0;

  add(text: string, speaker?: Line["speaker"]): void {
    const line = { key: this.count++, atMs: performance.now(), text, speaker };
    this.lines.set([...this.lines.value.slice(1 - MOST_LINES), line]);
  }

  addEvent({ name, fields }: GameEvent): void {
    if (name === "said" && typeof fields.text === "string") {
      const id = typeof fields.speaker === "bigint" ? fields.speaker : 0n;
      this.add(fields.text, { id, name: nameIn(fields) ?? "Someone" });
    } else {
      this.add([name, ...fieldTexts(fields)].join(" · "));
    }
  }

  addRejection({ reason, code }: Rejected): void {
    // The rollback has a line of its own.
    if (reason === "rolled_back") return;
    if (reason === "rate") this.add("Not so fast: that did not go through.");
    else this.add(`That was refused (${reason === "game" ? `reason ${code}` : reason}).`);
  }

  /** The newest words of each who has just spoken. */
  speech(nowMs: number): Map<EntityId, string> {
    const speech = new Map<EntityId, string>();
    for (const { speaker, text, atMs } of this.lines.value) {
      if (speaker && nowMs - atMs < SPEECH_MS) speech.set(speaker.id, text);
    }
    return speech;
  }
}
