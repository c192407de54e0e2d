// What the page works out from one answer after another, and how it writes it.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import type { GetHistoryResponse, WorkerHistory } from "@proto/history";

import { extendHistory, NO_HISTORY } from "../../../orchestrator/dashboard/api/history.ts";
import { nameIn } from "../../../orchestrator/dashboard/api/methods.ts";
import { effectOf } from "../../../orchestrator/dashboard/api/outcome.ts";
import { batchesOf } from "../../../orchestrator/dashboard/api/passes.ts";
import { judgeConnection } from "../../../orchestrator/dashboard/app/connection.ts";
import { Frame } from "../../../orchestrator/dashboard/map/model/frame.ts";
import { silentWorkers } from "../../../orchestrator/dashboard/map/model/silence.ts";
import { SteadyLoads } from "../../../orchestrator/dashboard/map/model/steady_loads.ts";
import { TransferWatch } from "../../../orchestrator/dashboard/map/model/transfers.ts";
import { chartData } from "../../../orchestrator/dashboard/ui/chart_options.ts";
import {
  duration,
  percent,
  sentence,
  tickTime,
} from "../../../orchestrator/dashboard/ui/format.ts";
import { frameOf, grid, layoutOf, sentFrame } from "./maps.ts";

function samples(unixMs: number[], ticks: Record<string, number[]>): GetHistoryResponse {
  const workers = Object.entries(ticks).map(([worker, tickMs]): WorkerHistory => ({
    worker,
    tickMs,
    load: tickMs,
  }));
  const unused = { entities: [], clients: [], livingWorkers: [], desiredWorkers: [], moves: [] };
  return { ...unused, unixMs: unixMs.map(String), imbalance: unixMs, workers, tickPeriodMs: 16 };
}

describe("history", () => {
  it("lines up workers that join late or leave", () => {
    const first = extendHistory(NO_HISTORY, samples([1, 2], { w1: [5, 6], w2: [7] }));
    const second = extendHistory(first, samples([3], { w2: [8], w3: [9] }));
    assert.deepEqual(
      [...second.workers.values()].map(({ tickMs }) => tickMs),
      [
        [5, 6, null],
        [null, 7, 8],
        [null, null, 9],
      ],
    );
  });

  it("forgets what is older than a quarter of an hour", () => {
    const first = extendHistory(NO_HISTORY, samples([0], { w1: [5] }));
    const later = extendHistory(
      first,
      samples(
        Array.from({ length: 900 }, (_, at) => at + 1),
        {},
      ),
    );
    assert.deepEqual([later.unixMs.length, later.unixMs[0], later.workers.size], [900, 1, 0]);
  });

  it("is charted with a break where samples are missing", () => {
    const series = { label: "", colour: "", pattern: "plain", values: [1, 2, 3] } as const;
    assert.deepEqual(chartData([1000, 2000, 60_000], [series]), [
      [1, 2, 59, 60],
      [1, 2, null, 3],
    ]);
  });
});

describe("a change of owner", () => {
  it("is shown for a few seconds, and a renumbering of workers is none", () => {
    const layout = layoutOf({ grid: grid(3, 1, 1) });
    const watch = new TransferWatch();
    const observe = (workers: string[], owners: number[], at: number) =>
      watch.observe(layout, frameOf(workers, owners, at));
    assert.deepEqual(observe(["w1", "w2", "w3"], [1, 2, 3], 0), []);
    const moved = [{ container: 0, to: "w3", done: true }];
    assert.deepEqual(observe(["w2", "w3"], [2, 1, 2], 1000), moved);
    assert.deepEqual(observe(["w2", "w3"], [2, 1, 2], 3000), moved);
    assert.deepEqual(observe(["w2", "w3"], [2, 1, 2], 4500), []);
  });
});

describe("a container's shade", () => {
  it("ignores one slow report, and follows two", () => {
    const layout = layoutOf({ grid: grid(1, 1, 1) });
    const steady = new SteadyLoads();
    const shades = [1, 9, 1, 1, 5, 5].map(
      (saturation) => steady.observe(layout, [{ container: 0, saturation }])[0]?.saturation,
    );
    assert.deepEqual(shades, [1, 1, 1, 1, 1, 5]);
  });
});

describe("decisions", () => {
  it("are one entry for each pass, route and reason", () => {
    const move = (container: string, unixMs: string, to = "w2", containers = 1) => ({
      sequence: "1",
      kind: "move",
      from: "w1",
      reason: "",
      outcome: "done",
      container,
      unixMs,
      to,
      containers,
    });
    const moves = [
      move("", "5010", "w2", 70),
      move("a", "5002"),
      move("b", "5001", "w3"),
      move("c", "5000"),
      move("d", "3000"),
    ];
    assert.deepEqual(
      batchesOf(moves).map(({ containers, total }) => `${containers.join()} ${total}`),
      ["a,c 72", "b 1", "d 1"],
    );
  });
});

describe("a worker that owns containers", () => {
  it("is silent when its report is old or has expired", () => {
    const workers = [
      { id: "fresh", ageSeconds: 1 },
      { id: "old", ageSeconds: 9 },
      { id: "expired" },
      { id: "idle" },
    ];
    const frame = new Frame({ ...sentFrame([], [1, 2, 3]), workers }, 0);
    assert.deepEqual(silentWorkers(frame), ["old", "expired"]);
    assert.deepEqual([0, 1.5].map(tickTime), ["–", "1.50 ms"]);
  });
});

describe("an action whose caller stopped waiting", () => {
  it("is not called refused", () => {
    assert.deepEqual(["OK", "CANCELLED", "NOT_FOUND"].map(effectOf), [
      "done",
      "unknown",
      "refused",
    ]);
  });
});

describe("the connection", () => {
  const failing = (code: string) => ({
    answeredAt: 0,
    error: Object.assign(new Error("no"), { code }),
  });

  it("tells a standby from an outage and from a fault", () => {
    const labels = ["UNAVAILABLE", "UNREACHABLE", "INTERNAL"].map(
      (code) => judgeConnection(failing(code), 0, 0).label,
    );
    assert.deepEqual(labels, ["Standby", "Disconnected", "Failing"]);
  });

  it("is live only with a fresh answer, also when the tab has been hidden", () => {
    assert.equal(judgeConnection({ answeredAt: 1000 }, 0, 2000).label, "Live");
    assert.equal(judgeConnection({ answeredAt: 1000 }, 0, 9000).label, "Stale");
    assert.equal(judgeConnection({ answeredAt: 1000 }, 8900, 9000).label, "Connecting");
  });
});

describe("text", () => {
  it("never rounds a load to nothing, or a time past its unit", () => {
    assert.deepEqual([0, 1e-5, 0.0123, 0.0999, 1.5].map(percent), [
      "0%",
      "<0.01%",
      "1.2%",
      "10%",
      "150%",
    ]);
    assert.deepEqual([0.44, 9.97, 119.9, 86_400].map(duration), ["0.4 s", "10 s", "2 min", "24 h"]);
  });

  it("keeps the case of a worker's name at the start of a sentence", () => {
    assert.deepEqual(["it is held", "w2 is full", "Done.", ""].map(sentence), [
      "It is held.",
      "w2 is full.",
      "Done.",
      "",
    ]);
  });

  it("takes any word as a container's name", () => {
    assert.deepEqual(
      ["rt_1", "constructor"].map((id) => nameIn({ rt_1: "camp" }, id)),
      ["camp", "constructor"],
    );
  });
});
