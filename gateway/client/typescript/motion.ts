// Motion as it is replicated, and the poses that follow from it.

/** The y axis is up. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export interface Quaternion extends Vec3 {
  w: number;
}

export const STEPS_PER_METRE = 64;
export const MOST_STEPS = 2 ** 30;
const YAW_STEPS = 256;
/** In place of a yaw: it faces the way that it moves. */
export const YAW_AHEAD = YAW_STEPS;

/** In the frame of the entity's carrier, or else from the centre of its region. */
export interface Motion {
  /** In steps, at `tick`. */
  position: Vec3;
  /** In steps a second. */
  velocity: Vec3;
  tick: number;
  yaw: number;
  /** Only carriers have one. It takes the place of the yaw. */
  attitude: Quaternion | undefined;
}

export function add(a: Vec3, b: Vec3): Vec3 {
  return { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z };
}

export function toMetres({ x, y, z }: Vec3): Vec3 {
  return { x: x / STEPS_PER_METRE, y: y / STEPS_PER_METRE, z: z / STEPS_PER_METRE };
}

function cross(a: Vec3, b: Vec3): Vec3 {
  return { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x };
}

function rotate(rotation: Quaternion, vector: Vec3): Vec3 {
  const once = cross(rotation, vector);
  const twice = cross(rotation, once);
  return {
    x: vector.x + 2 * (rotation.w * once.x + twice.x),
    y: vector.y + 2 * (rotation.w * once.y + twice.y),
    z: vector.z + 2 * (rotation.w * once.z + twice.z),
  };
}

/** In metres, at a tick that may have a fraction. */
export function offsetAt(motion: Motion, tick: number, tickHz: number): Vec3 {
  const { position, velocity } = motion;
  const seconds = (tick - motion.tick) / tickHz;
  return {
    x: (position.x + velocity.x * seconds) / STEPS_PER_METRE,
    y: (position.y + velocity.y * seconds) / STEPS_PER_METRE,
    z: (position.z + velocity.z * seconds) / STEPS_PER_METRE,
  };
}

function stepAfter(position: number, velocity: number, ticks: number, tickHz: number): number {
  const nearest = Math.floor(position + (velocity * ticks) / tickHz + 0.5);
  return Math.max(-MOST_STEPS, Math.min(nearest, MOST_STEPS));
}

/** Moves it on to `tick`, to the nearest step, exactly as the gateway does. */
export function advance(motion: Motion, tick: number, tickHz: number): void {
  const { position, velocity } = motion;
  const ticks = tick - motion.tick;
  position.x = stepAfter(position.x, velocity.x, ticks, tickHz);
  position.y = stepAfter(position.y, velocity.y, ticks, tickHz);
  position.z = stepAfter(position.z, velocity.z, ticks, tickHz);
  motion.tick = tick;
}

function yawRadiansOf({ yaw, velocity }: Motion): number {
  return yaw === YAW_AHEAD ? Math.atan2(velocity.x, velocity.z) : (yaw * 2 * Math.PI) / YAW_STEPS;
}

/** The way that it faces, in the frame that it moves in. It may have any length. */
export function facingOf(motion: Motion): Vec3 {
  // Most entities face ahead, which takes no trigonometry.
  const { attitude, yaw, velocity } = motion;
  const isAhead = !attitude && yaw === YAW_AHEAD && (velocity.x !== 0 || velocity.z !== 0);
  return isAhead ? { x: velocity.x, y: 0, z: velocity.z } : turn(motion, { x: 0, y: 0, z: 1 });
}

/** Takes a direction from the entity's own frame to the one that it moves in. */
export function turn(motion: Motion, vector: Vec3): Vec3 {
  if (motion.attitude) return rotate(motion.attitude, vector);
  const yaw = yawRadiansOf(motion);
  const sine = Math.sin(yaw);
  const cosine = Math.cos(yaw);
  return {
    x: vector.x * cosine + vector.z * sine,
    y: vector.y,
    z: vector.z * cosine - vector.x * sine,
  };
}
