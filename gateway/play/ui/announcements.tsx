// Tells of handovers and rollbacks, and of a session that is not playing.
import { useEffect } from "preact/hooks";

import { useStore } from "../../../common/web/store";
import type { Closed, CloseReason } from "../../client/typescript";
import type { Game, Moment } from "../model/game";
import type { Session } from "../model/session";
import { WorkerTag } from "./worker_tag";

const MOMENT_MS = 4500;

const ENDINGS: Partial<Record<CloseReason, [title: string, advice: string]>> = {
  logged_out: ["You have logged out", "Your character is kept."],
  replaced: [
    "You are playing somewhere else",
    "This character has logged in from another tab or device.",
  ],
  kicked: ["The game has removed you", "Your character is kept."],
  wrong_version: ["This page is out of date", "Reload it to get the gateway's own."],
  bad_ticket: [
    "You need a valid ticket",
    "Open this page with #ticket=… at the end of its address.",
  ],
  ticket_expired: [
    "Your ticket has expired",
    "Open this page with a new #ticket=… in its address.",
  ],
  container_full: ["That place is full", "Try again when somebody has left."],
  unavailable: [
    "The world cannot take you now",
    "It may have no place for players, or no worker to spare.",
  ],
};

const INTERRUPTIONS: Partial<Record<CloseReason, string>> = {
  gateway_draining: "The gateway is shutting down.",
  gateway_full: "The gateway is full.",
  schema_changed: "The game has been updated.",
  world_stopping: "The world has been stopped.",
};

function Ending({ session, closed }: { session: Session; closed: Closed }) {
  const [title, advice] = ENDINGS[closed.reason] ?? ["The session has ended", ""];
  const detail = closed.reason === "kicked" ? `code ${closed.code}` : closed.text;
  const offersGuest = closed.reason === "replaced" || session.hasGivenTicket;
  return (
    <div class="panel ending" role="alert">
      <img src="/play/icon.svg" alt="" width="40" height="40" />
      <h1>{title}</h1>
      <p>{advice}</p>
      <p class="muted detail">{detail ? `${closed.reason}: ${detail}` : closed.reason}</p>
      <div>
        <button type="button" class="primary" onClick={() => session.joinAgain()}>
          {closed.reason === "replaced" ? "Play here" : "Try again"}
        </button>
        {offersGuest && (
          <button type="button" onClick={() => session.joinAsNewGuest()}>
            Join as a new guest
          </button>
        )}
      </div>
    </div>
  );
}

function Waiting({ title, closed }: { title: string; closed: Closed | undefined }) {
  const cause = closed && (INTERRUPTIONS[closed.reason] ?? "The gateway does not answer.");
  return (
    <div class="panel toast">
      <strong>
        <i class="spinner" /> {title}
      </strong>
      {cause && <p class="muted">{cause} This page keeps trying.</p>}
    </div>
  );
}

function Happening({ moment }: { moment: Moment }) {
  if (moment.type === "rollback") {
    return (
      <div class="panel toast setback">
        <strong>Back at your last save</strong>
        <p class="muted">A worker was lost. Your last moments may have been undone.</p>
      </div>
    );
  }
  return (
    <div class="panel toast">
      <strong>
        Handed from <WorkerTag name={moment.from} /> to <WorkerTag name={moment.to} />
      </strong>
      <p class="muted">Another process simulates you now.</p>
    </div>
  );
}

export function Announcements({ game }: { game: Game }) {
  const status = useStore(game.session.status);
  const moment = useStore(game.moment);
  useEffect(() => {
    const timer = setTimeout(() => game.moment.set(undefined), MOMENT_MS);
    return () => clearTimeout(timer);
  }, [game, moment]);
  if (status.phase === "ended") return <Ending session={game.session} closed={status.closed} />;
  return (
    <div class="announcements" role="status">
      {status.phase === "connecting" && (
        <Waiting title="Joining the world" closed={status.closed} />
      )}
      {status.phase === "reconnecting" && <Waiting title="Reconnecting" closed={status.closed} />}
      {status.phase === "playing" && moment && <Happening key={moment.atMs} moment={moment} />}
    </div>
  );
}
