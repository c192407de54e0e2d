// Draws what lies over the world: names, speech, signposts, and the ripple of a handover.
import type { Camera } from "../model/camera";
import { nearestTown, objectiveOf } from "../model/caravans";
import type { Game } from "../model/game";
import { distance, distanceText, nearest, type Landmark } from "../model/ground";
import { fieldTexts } from "../model/journal";
import { nameIn } from "../model/names";
import { workerColour, type Brush } from "./brush";
import { DART } from "./people";

const RIPPLE_MS = 1400;
const PICKING_PIXELS = 14;
const MOST_NAMES = 24;
const MOST_FIELDS = 12;

/** Points the way to a place that is off the screen, from `share` of the way to its edge. */
function drawSignpost(brush: Brush, camera: Camera, place: Landmark, share: number): void {
  if (camera.shows(camera.toScreen(place), 0)) return;
  const bearing = Math.atan2(place.x - camera.centre.x, place.z - camera.centre.z);
  const radius = (share * Math.min(brush.width, brush.height)) / 2;
  const x = brush.width / 2 + radius * Math.sin(bearing);
  const y = brush.height / 2 - radius * Math.cos(bearing);
  brush.shape(DART, { x, y }, 7, (bearing * 180) / Math.PI);
  brush.stroke(brush.paper, 4);
  brush.fill(brush.ink, 0.8);
  const text = `${place.name} ${distanceText(distance(place, camera.centre))}`;
  brush.label(text, { x, y: y + 20 }, 12, 0.85);
}

export function drawSignposts(brush: Brush, { camera, client }: Game): void {
  const objective = objectiveOf(client);
  const town = nearestTown(camera.centre);
  if (objective) drawSignpost(brush, camera, { ...objective, name: `★ ${objective.name}` }, 0.72);
  const isObjective = town && objective && distance(town, objective) < 1;
  if (town && !isObjective) drawSignpost(brush, camera, town, 0.48);
}

export function drawGoal(brush: Brush, { camera, steering }: Game): void {
  if (!steering.goal) return;
  brush.circle(camera.toScreen(steering.goal), 7);
  brush.stroke(brush.ink, 2, 0.6);
}

export function drawRipple(brush: Brush, { camera, moment }: Game, nowMs: number): void {
  if (moment.value?.type !== "handover") return;
  const { atMs, place, to } = moment.value;
  const progress = Math.max(nowMs - atMs, 0) / RIPPLE_MS;
  if (progress >= 1 || matchMedia("(prefers-reduced-motion)").matches) return;
  brush.circle(camera.toScreen(place), 220 * (1 - (1 - progress) ** 3));
  brush.fill(workerColour(to), 0.25 * (1 - progress));
  brush.stroke(workerColour(to), 3, 1 - progress);
}

export function drawNamesAndSpeech(brush: Brush, game: Game, nowMs: number): void {
  const { camera, figures, journal } = game;
  const named = [...figures.all()].filter((figure) => nameIn(figure.entity.fields) !== undefined);
  named.sort((a, b) => distance(a, camera.centre) - distance(b, camera.centre));
  for (const figure of named.slice(0, MOST_NAMES)) {
    const { x, y } = camera.toScreen(figure);
    const isMe = figure === game.me;
    const text = isMe ? `You · ${figure.entity.worker}` : (nameIn(figure.entity.fields) ?? "");
    brush.label(text, { x, y: y + (isMe ? 27 : 21) }, isMe ? 13 : 11, figure.opacity);
  }
  for (const [id, text] of journal.speech(nowMs)) {
    const speaker = figures.find(id);
    if (!speaker) continue;
    const { x, y } = camera.toScreen(speaker);
    brush.note([text], { x, y: y - 20 });
  }
}

/** All that the schema tells of the entity under the pointer. */
export function drawInspection(brush: Brush, { camera, figures, pointer }: Game): void {
  if (!pointer) return;
  const pointed = camera.toGround(pointer);
  const figure = nearest(pointed, figures.all(), (one) => one);
  if (!figure || distance(figure, pointed) * camera.pixelsPerMetre > PICKING_PIXELS) return;
  const { kind, worker, fields } = figure.entity;
  const { x, y } = camera.toScreen(figure);
  brush.circle({ x, y }, PICKING_PIXELS);
  brush.stroke(brush.ink, 1.5, 0.7);
  const title = worker ? `${kind} on ${worker}` : kind;
  brush.note([title, ...fieldTexts(fields).slice(0, MOST_FIELDS)], { x, y: y - 20 });
}
