// Opaque colours as the 32-bit pixels of an ImageData on a little-endian machine: 0xAABBGGRR.

export type Colour = number;

function packed(red: number, green: number, blue: number): Colour {
  return (0xff << 24) | (blue << 16) | (green << 8) | red;
}

/** Reads "#rrggbb", or "rgb(r, g, b)" as a computed style has it. */
export function parseColour(text: string): Colour {
  const channels = text.startsWith("#")
    ? text.match(/\w\w/g)?.map((digits) => parseInt(digits, 16))
    : text.match(/[\d.]+/g)?.map(Number);
  const [red = 0, green = 0, blue = 0] = channels ?? [];
  return packed(red, green, blue);
}

export function cssOf(colour: Colour): string {
  const channels = [colour & 0xff, (colour >> 8) & 0xff, (colour >> 16) & 0xff];
  return `rgb(${channels.join(" ")})`;
}

/** `from`, with the part `share` of it replaced by `to`. */
export function mix(from: Colour, to: Colour, share: number): Colour {
  const weight = (share * 256) | 0;
  // Red and blue lie far enough apart to be weighed in one multiplication.
  const redAndBlue = Math.imul(from & 0xff00ff, 256 - weight) + Math.imul(to & 0xff00ff, weight);
  const green = (from & 0xff00) * (256 - weight) + (to & 0xff00) * weight;
  return (0xff << 24) | ((redAndBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
}

/** The colour at `position`, from 0 to 1, along evenly spaced `stops`. */
export function along(stops: readonly Colour[], position: number): Colour {
  const scaled = Math.min(Math.max(position, 0), 1) * (stops.length - 1);
  const below = Math.floor(scaled);
  const from = stops[below] ?? 0;
  return mix(from, stops[below + 1] ?? from, scaled - below);
}
