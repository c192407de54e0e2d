// A real mesh under `tessera up`, on free loopback ports and in a temporary folder.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import type { GetStateResponse } from "@proto/state";

import { until } from "./until";

export interface MeshOptions {
  workers: number;
  /** Keys of the world file, as for --set. */
  settings?: Record<string, string | number | boolean>;
  /** More for `tessera up`, such as a world file. */
  arguments?: string[];
  /** How long it may take to start. */
  patienceMs?: number;
}

/** What `tessera up --json` has printed, with its lines merged. */
interface Announcement {
  phase: string;
  httpAddress: string;
  playUrl: string;
  gateways: string[];
}

function tesseraProgram(): string {
  const folder = process.env.TESSERA_PROGRAMS;
  assert(folder, "run this with scripts/run-typescript");
  return path.join(folder, "tessera");
}

export class Mesh {
  readonly folder = mkdtempSync(path.join(tmpdir(), "tessera-test-"));
  readonly token = randomBytes(24).toString("hex");
  private readonly environment = { ...process.env, TESSERA_TOKEN: this.token, TESSERA_STORE: "" };
  private readonly up;
  private output = "";
  private log = "";

  private constructor({ workers, settings = {}, arguments: more = [] }: MeshOptions) {
    const overrides = Object.entries(settings).map(([key, value]) => `--set=${key}=${value}`);
    const place = ["--data", this.folder, "--http", "127.0.0.1:0"];
    const words = ["up", ...more, "--json", `--workers=${workers}`, ...place, ...overrides];
    this.up = spawn(tesseraProgram(), words, { env: this.environment });
    this.up.stdout.setEncoding("utf8").on("data", (text: string) => (this.output += text));
    this.up.stderr.setEncoding("utf8").on("data", (text: string) => (this.log += text));
    process.once("exit", () => this.up.kill());
  }

  static async start(options: MeshOptions): Promise<Mesh> {
    const mesh = new Mesh(options);
    try {
      await once(mesh.up, "spawn");
      const hasSettled = () => mesh.announced.phase === "running" || mesh.hasExited();
      await until("the mesh to run", hasSettled, options.patienceMs);
      assert(!mesh.hasExited(), "tessera up has exited");
      return mesh;
    } catch (cause) {
      await mesh.stop();
      throw new Error(`the mesh did not start:\n${mesh.log}`, { cause });
    }
  }

  get announced(): Announcement {
    const wholeLines = this.output.split("\n").slice(0, -1);
    const reports = wholeLines.map((line) => JSON.parse(line) as unknown);
    return Object.assign({}, ...reports) as Announcement;
  }

  /** The orchestrator's, with no trailing slash. */
  get url(): string {
    return `http://${this.announced.httpAddress}`;
  }

  /** Runs a command of the CLI on this mesh, and gives what it printed. */
  async tessera(...words: string[]): Promise<string> {
    const all = [...words, "--data", this.folder];
    const result = await promisify(execFile)(tesseraProgram(), all, { env: this.environment });
    return result.stdout;
  }

  async state(): Promise<GetStateResponse> {
    const headers = { Authorization: `Bearer ${this.token}` };
    const response = await fetch(`${this.url}/api/state`, { headers });
    assert.equal(response.status, 200);
    return (await response.json()) as GetStateResponse;
  }

  /** Runs `during` with `tessera up` suspended, so that a process that dies stays dead. */
  async withoutRestarts(during: () => Promise<unknown>): Promise<void> {
    this.up.kill("SIGSTOP");
    try {
      await during();
    } finally {
      this.up.kill("SIGCONT");
    }
  }

  async stop(): Promise<void> {
    if (!this.hasExited() && this.up.kill()) await once(this.up, "exit");
    rmSync(this.folder, { recursive: true, force: true });
  }

  private hasExited(): boolean {
    return this.up.exitCode !== null || this.up.signalCode !== null;
  }
}
