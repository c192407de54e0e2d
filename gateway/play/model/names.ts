// What players are called on the page.
import type { Fields } from "../../client/typescript";

/** Whoever has a name is taken for a player. A guest's is random, and its start is enough. */
export function nameIn({ name }: Fields): string | undefined {
  if (typeof name !== "string" || name === "") return undefined;
  return name.replace(/^(guest-[0-9a-f]{4})[0-9a-f]{12}$/, "$1");
}
