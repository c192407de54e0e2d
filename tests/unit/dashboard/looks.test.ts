// Workers can be told apart.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { WorkerLooks } from "../../../common/web/worker_looks.ts";

describe("workers' looks", () => {
  it("differ for 32 workers, whatever they are called", () => {
    const names = Array.from({ length: 32 }, (_, at) => (at % 2 ? `w${at}` : `game-5f7c-x${at}`));
    const looks = new WorkerLooks();
    looks.keepOnly(names);
    assert.equal(new Set(names.map((name) => JSON.stringify(looks.of(name)))).size, 32);
  });

  it("stay as others come and go", () => {
    const looks = new WorkerLooks();
    looks.keepOnly(["alpha", "beta", "w3"]);
    const before = [looks.of("beta"), looks.of("w3")];
    looks.keepOnly(["aaron", "abel", "beta", "w3"]);
    assert.deepEqual([looks.of("beta"), looks.of("w3")], before);
  });
});
