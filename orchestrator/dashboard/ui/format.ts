// Numbers, times and names as the page writes them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

/** Puts "w2" before "w10". */
export function compareNames(first: string, second: string): number {
  return NATURAL_ORDER.compare(first, second);
}

export function count(value: number): string {
  return WHOLE.format(value);
}

export function plural(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

export function decimal(value: number): string {
  return THREE_DIGITS.format(value);
}

export function milliseconds(value: number): string {
  if (value > 0 && value < 0.005) return "<0.01 ms";
  return value < 100 ? `${value.toFixed(value < 10 ? 2 : 1)} ms` : `${count(value)} ms`;
}

/** A worker's, where 0 stands for no report. */
export function tickTime(value: number): string {
  return value === 0 ? "–" : milliseconds(value);
}

export function percent(share: number): string {
  if (share === 0 || share >= 0.0995) return `${count(share * 100)}%`;
  return share < 0.00005 ? "<0.01%" : `${(share * 100).toFixed(share < 0.00095 ? 2 : 1)}%`;
}

export function ratio(value: number): string {
  return `${value.toFixed(2)}×`;
}

export function bytesPerSecond(value: number): string {
  if (value >= 999_500) return `${decimal(value / 1e6)} MB/s`;
  return value >= 999.5 ? `${decimal(value / 1e3)} kB/s` : `${count(value)} B/s`;
}

export function metres(value: number): string {
  return value >= 1000 ? `${decimal(value / 1000)} km` : `${decimal(value)} m`;
}

export function duration(seconds: number): string {
  if (seconds < 9.95) return `${Math.max(seconds, 0).toFixed(1)} s`;
  if (seconds < 119.5) return `${count(seconds)} s`;
  if (seconds < 7170) return `${count(seconds / 60)} min`;
  return seconds < 171_000 ? `${count(seconds / 3600)} h` : `${count(seconds / 86_400)} days`;
}

export function clockTime(unixMs: number): string {
  return CLOCK.format(unixMs);
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The server's reasons come with neither a capital nor a full stop. A name keeps its case. */
export function sentence(text: string): string {
  const opened = /^[a-z]+[ ,:']/.test(text) ? capitalised(text) : text;
  return text === "" || /[.?!]$/.test(text) ? opened : `${opened}.`;
}
