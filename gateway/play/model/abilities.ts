// What the page can offer, going by the commands in the game's schema.
import type { FieldSchema, FieldType, Schema } from "../../client/typescript";
import { isCaravans } from "./caravans";

export interface Abilities {
  readonly canWalk: boolean;
  /** The most that can be said at once, or 0. */
  readonly speechBytes: number;
  readonly hasMap: boolean;
  readonly canSell: boolean;
  readonly canTravel: boolean;
}

export function abilitiesIn(schema: Schema): Abilities {
  const fieldOf = (command: string, name: string, type: FieldType): FieldSchema | undefined =>
    schema.commands
      .find((other) => other.name === command)
      ?.fields.find((field) => field.name === name && field.type === type);
  return {
    canWalk: ["x", "z"].every((axis) => fieldOf("walk", axis, "float")),
    speechBytes: fieldOf("say", "text", "text")?.size ?? 0,
    hasMap: isCaravans(schema),
    canSell: isCaravans(schema) && fieldOf("sell", "to", "entity") !== undefined,
    canTravel: isCaravans(schema) && fieldOf("travel", "town", "unsigned") !== undefined,
  };
}
