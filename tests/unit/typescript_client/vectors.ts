// The test vectors for view sections: docs/client-protocol-views.md.
import { readFileSync } from "node:fs";

import type { Fields } from "../../../gateway/client/typescript";
import type { WireSchema } from "./messages";

export interface Vector {
  case: string;
  section: string;
  ok: boolean;
  tick: number;
  complete: boolean;
  entered: string[];
  left: string[];
  events: { type: number; position: number[]; fields: Fields }[];
  entities: {
    id: string;
    kind: number;
    carrier?: string;
    worker: string;
    position: number[];
    yawDegrees: number;
    fields: Fields;
  }[];
}

const file = `${process.env.TESSERA_SOURCE ?? ""}/tests/unit/replication/view_vectors.jsonl`;
const lines = readFileSync(file, "utf8").trim().split("\n");
const [wireSchema, ...vectors] = lines.map((line): unknown => JSON.parse(line)) as [
  WireSchema,
  ...Vector[],
];

export const schema = wireSchema;
export const cases = [...new Set(vectors.map((vector) => vector.case))].map((name) => ({
  name,
  steps: vectors.filter((vector) => vector.case === name),
}));

export function frameOf({ section }: Vector): Uint8Array {
  return Buffer.from(`0200${section}`, "hex");
}
