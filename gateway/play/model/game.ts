// The state of the page, kept in step with the session.
import { Store } from "../../../common/web/store";
import { workerLooks } from "../../../common/web/worker_looks";
import type { Client } from "../../client/typescript";
import { abilitiesIn, type Abilities } from "./abilities";
import { Camera, type Pixel } from "./camera";
import { isCaravans, narrate, TOWNS } from "./caravans";
import { Figures, type Figure } from "./figures";
import { nearest, type Landmark, type Point } from "./ground";
import { Journal } from "./journal";
import { Mosaic } from "./mosaic";
import { Meter, selfOf, type Readings } from "./readings";
import { Session } from "./session";
import { Steering } from "./steering";

// Under the 30 commands a second that a game allows by default.
const STEERING_MS = 50;
const READING_MS = 250;
const MOST_WORKERS_MET = 32;
/** A change of worker this soon after a rollback is part of it. */
const RECOVERY_MS = 3000;

/** Something that happened to the player's place in the mesh. */
export type Moment =
  | { type: "handover"; atMs: number; place: Point; from: string; to: string }
  | { type: "rollback"; atMs: number };

export class Game {
  readonly camera = new Camera();
  readonly figures = new Figures();
  readonly mosaic = new Mosaic();
  readonly journal = new Journal();
  readonly steering = new Steering();
  readonly moment = new Store<Moment | undefined>(undefined);
  private owner = "";
  readonly session = new Session((client) => this.listenTo(client));
  readonly abilities = new Store<Abilities>(abilitiesIn(this.client.schema));
  readonly readings: Store<Readings>;
  /** Where the player last pointed. */
  pointer: Pixel | undefined;

  private readonly meter = new Meter();
  private workersMet: string[] = [];

  constructor() {
    this.readings = new Store(this.meter.read(this.client, performance.now()));
    setInterval(() => this.steer(), STEERING_MS);
    setInterval(() => this.takeReadings(), READING_MS);
  }

  get client(): Client {
    return this.session.client;
  }

  get me(): Figure | undefined {
    return this.figures.find(this.client.possession?.id ?? this.client.character);
  }

  /** Before each picture. */
  advance(elapsedMs: number): void {
    const entities = this.client.view.entities(this.client.now());
    this.figures.follow(entities, elapsedMs);
    if (this.client.state === "playing") this.mosaic.tread(this.figures.all(), elapsedMs);
    // A game need not show a player their own character.
    const followed = this.me ?? nearest(this.camera.centre, this.figures.all(), (figure) => figure);
    if (followed) this.camera.centre = { x: followed.x, z: followed.z };
  }

  steer(): void {
    const me = selfOf(this.client);
    if (!me || !this.abilities.value.canWalk || this.client.state !== "playing") return;
    this.steering.update(this.client, me.position, performance.now());
  }

  /** Whether it was taken. A player who cannot see their own place would not hear themselves. */
  say(text: string): boolean {
    if (this.client.state !== "playing" || this.client.view.size === 0) return false;
    return this.client.send("say", { text }) !== undefined;
  }

  /** To the nearest traveller. */
  sellNews(): void {
    if (!this.abilities.value.canSell) return;
    const travellers = [...this.figures.all()].filter(({ entity }) => entity.kind === "traveller");
    const buyer = nearest(this.camera.centre, travellers, (figure) => figure);
    if (buyer) this.client.send("sell", { to: buyer.entity.id });
    else this.journal.add("There is no traveller in sight to buy your news.");
  }

  goTo(town: Landmark): void {
    const { canTravel } = this.abilities.value;
    this.steering.goal = canTravel ? undefined : town;
    if (canTravel) this.client.send("travel", { town: TOWNS.indexOf(town) });
  }

  private listenTo(client: Client): void {
    this.owner = "";
    client.on("welcome", () => this.abilities.set(abilitiesIn(client.schema)));
    client.on("frame", () => this.noticeOwner());
    client.on("rejected", (rejected) => this.journal.addRejection(rejected));
    client.on("rolledBack", () => {
      this.moment.set({ type: "rollback", atMs: performance.now() });
      this.journal.add("A worker was lost, and you are back at your last save.");
    });
    client.on("event", (event) => {
      const words = isCaravans(client.schema) ? narrate(event) : undefined;
      if (words) this.journal.add(words);
      else this.journal.addEvent(event);
    });
  }

  private noticeOwner(): void {
    const me = selfOf(this.client);
    const from = this.owner;
    if (!me?.worker || me.worker === from) return;
    this.owner = me.worker;
    this.takeReadings();
    const atMs = performance.now();
    const last = this.moment.value;
    if (from === "" || (last?.type === "rollback" && atMs - last.atMs < RECOVERY_MS)) return;
    this.moment.set({ type: "handover", atMs, place: me.position, from, to: me.worker });
  }

  private takeReadings(): void {
    const readings = this.meter.read(this.client, performance.now());
    // Those that have gone out of view keep their colour, which the ground still shows.
    const inView = readings.workers.map(([name]) => name);
    this.workersMet = [...new Set([...inView, ...this.workersMet])].slice(0, MOST_WORKERS_MET);
    workerLooks.keepOnly(this.workersMet);
    this.readings.set(readings);
  }
}
