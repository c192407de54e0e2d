// The harness notices what it is there to notice.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { useShared } from "./shared";

describe("a watched page", () => {
  const shared = useShared();

  it("fails its test with a console error that was not expected", async () => {
    const run = shared.withPage({ expectedErrors: /foreseen/ }, (page) =>
      page.evaluate(() => {
        console.error("foreseen");
        console.error("a surprise");
      }),
    );
    await assert.rejects(run, { actual: ["a surprise"] });
  });
});
