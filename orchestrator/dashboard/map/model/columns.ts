// Reads the API's columns: packed little-endian numbers, which JSON carries in base64.

// The generated types give `bytes` as they are in binary protobuf.
export type Column = Uint8Array | string;

export function bytesOf(column: Column | undefined): ArrayBuffer {
  const text = typeof column === "string" ? atob(column) : "";
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes.buffer;
}
