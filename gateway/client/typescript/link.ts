// One WebSocket to a gateway, which is given up if it falls silent.

/** What is used of a WebSocket. The browser's has it, as do Node's and that of the package `ws`. */
export interface Socket {
  binaryType: string;
  send(message: Uint8Array): void;
  close(): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
}

export type SocketClass = new (url: string) => Socket;

export interface LinkListener {
  onOpened(): void;
  onMessage(message: Uint8Array): void;
  onClosed(code: number, text?: string): void;
}

export class Link {
  private listener: LinkListener | undefined;
  private heardMs = performance.now();
  private readonly watchdog;

  constructor(
    private readonly socket: Socket,
    listener: LinkListener,
    silenceMs: number,
  ) {
    this.listener = listener;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.listener?.onOpened());
    socket.addEventListener("close", ({ code }) => this.listener?.onClosed(code));
    socket.addEventListener("error", () => this.listener?.onClosed(0, "the connection failed"));
    socket.addEventListener("message", ({ data }) => {
      this.heardMs = performance.now();
      // Text is no part of the protocol, and is as malformed as an empty message.
      this.listener?.onMessage(
        data instanceof ArrayBuffer ? new Uint8Array(data) : new Uint8Array(),
      );
    });
    this.watchdog = setInterval(() => {
      const isSilent = performance.now() - this.heardMs > silenceMs;
      if (isSilent) this.listener?.onClosed(0, "the gateway has gone silent");
    }, silenceMs / 10);
  }

  send(message: Uint8Array): void {
    this.socket.send(message);
  }

  /** The listener hears nothing more. */
  close(): void {
    this.listener = undefined;
    clearInterval(this.watchdog);
    this.socket.close();
  }
}
