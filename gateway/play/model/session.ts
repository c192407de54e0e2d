// Keeps the tab in the world: finds its ticket, joins, and joins again when asked.
import { Store } from "../../../common/web/store";
import { Client, type Closed } from "../../client/typescript";

export type Status =
  | { readonly phase: "playing" }
  | { readonly phase: "connecting" | "reconnecting"; readonly closed?: Closed }
  | { readonly phase: "ended"; readonly closed: Closed };

// In the tab's own storage, so that a reload keeps the character and a second tab has another.
const GIVEN_TICKET = "tessera.ticket";
const GUEST_TICKET = "tessera.guestTicket";

/** Takes a ticket out of the address, where it could be seen or passed on. */
function keepTicketFromAddress(): boolean {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (!ticket) return false;
  sessionStorage.setItem(GIVEN_TICKET, ticket);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

export class Session {
  readonly status = new Store<Status>({ phase: "connecting" });
  private current: Client;

  /** `listen` is given each new client. */
  constructor(private readonly listen: (client: Client) => void) {
    keepTicketFromAddress();
    this.current = this.connect();
    addEventListener("hashchange", () => {
      if (keepTicketFromAddress()) this.joinAgain();
    });
  }

  get client(): Client {
    return this.current;
  }

  get hasGivenTicket(): boolean {
    return sessionStorage.getItem(GIVEN_TICKET) !== null;
  }

  joinAgain(): void {
    this.current.close();
    this.current = this.connect();
  }

  joinAsNewGuest(): void {
    sessionStorage.removeItem(GIVEN_TICKET);
    sessionStorage.removeItem(GUEST_TICKET);
    this.joinAgain();
  }

  private connect(): Client {
    const ticket = sessionStorage.getItem(GIVEN_TICKET) ?? sessionStorage.getItem(GUEST_TICKET);
    const gateway = `${location.origin.replace(/^http/, "ws")}/ws`;
    const client = new Client({ gateways: [gateway], ticket: ticket ?? "" });
    client.on("welcome", () => {
      if (!this.hasGivenTicket) sessionStorage.setItem(GUEST_TICKET, client.ticket);
      this.status.set({ phase: "playing" });
    });
    client.on("closed", (closed) => this.onClosed(closed));
    this.listen(client);
    this.status.set({ phase: "connecting" });
    return client;
  }

  private onClosed(closed: Closed): void {
    const isTicketRefused = closed.reason === "bad_ticket" || closed.reason === "ticket_expired";
    if (!closed.isFinal) {
      const hasJoined = this.client.character !== 0n;
      // What the gateway said as it went tells more than the failures to reach it since.
      const { value: before } = this.status;
      const said = before.phase === "playing" ? undefined : before.closed;
      const cause = closed.reason === "link_lost" ? (said ?? closed) : closed;
      this.status.set({ phase: hasJoined ? "reconnecting" : "connecting", closed: cause });
    } else if (closed.reason === "expired") {
      this.joinAgain();
    } else if (isTicketRefused && !this.hasGivenTicket && this.client.ticket !== "") {
      // It is from another world, which ran at this address before.
      this.joinAsNewGuest();
    } else {
      this.status.set({ phase: "ended", closed });
    }
  }
}
