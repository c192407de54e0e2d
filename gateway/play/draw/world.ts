// Draws one picture of the world, layer by layer.
import { isCaravans } from "../model/caravans";
import type { Game } from "../model/game";
import { Brush } from "./brush";
import { drawGrid, drawRoadsAndTowns, drawTiles } from "./land";
import { drawPeople } from "./people";
import { drawGoal, drawInspection, drawNamesAndSpeech, drawRipple, drawSignposts } from "./signs";

export function drawWorld(canvas: HTMLCanvasElement, game: Game, nowMs: number): void {
  const brush = new Brush(canvas);
  const { camera, me } = game;
  if (brush.width === 0 || brush.height === 0) return;
  camera.width = brush.width;
  camera.height = brush.height;
  const hasMap = me !== undefined && isCaravans(game.client.schema);

  drawGrid(brush, camera);
  drawTiles(brush, camera, game.mosaic);
  if (hasMap) drawRoadsAndTowns(brush, camera);
  drawRipple(brush, game, nowMs);
  drawGoal(brush, game);
  drawPeople(brush, camera, game.figures.all(), me);
  if (hasMap) drawSignposts(brush, game);
  drawNamesAndSpeech(brush, game, nowMs);
  drawInspection(brush, game);
}
