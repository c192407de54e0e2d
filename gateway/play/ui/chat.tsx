// The journal's lines, and the field in which the player speaks.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { useStore } from "../../../common/web/store";
import type { Game } from "../model/game";
import { isForGame } from "./controls";

function Lines({ game }: { game: Game }) {
  const lines = useStore(game.journal.lines);
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => log.current?.scrollTo({ top: log.current.scrollHeight }), [lines]);
  return (
    <div ref={log} class={lines.length > 0 ? "panel" : ""} role="log" aria-label="Chat">
      {lines.map(({ key, speaker, text }) => (
        <p key={key} class={speaker ? "" : "muted"}>
          {speaker && <bdi class="speaker">{speaker.name}</bdi>} <bdi>{text}</bdi>
        </p>
      ))}
    </div>
  );
}

function Mouthpiece({ game, mostBytes }: { game: Game; mostBytes: number }) {
  const [text, setText] = useState("");
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key === "Escape") field.current?.blur();
      if (event.key !== "Enter" || !isForGame(event) || event.target !== document.body) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);

  const isTooLong = new TextEncoder().encode(text.trim()).length > mostBytes;
  const submit = (event: Event) => {
    event.preventDefault();
    if (isTooLong || (text.trim() !== "" && !game.say(text.trim()))) return;
    setText("");
    field.current?.blur();
  };
  return (
    <form onSubmit={submit}>
      {isTooLong && <p class="panel complaint">That is too long to say at once.</p>}
      <input
        ref={field}
        aria-label="Say something"
        aria-invalid={isTooLong}
        placeholder="Say something to those nearby"
        autocomplete="off"
        enterKeyHint="send"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
    </form>
  );
}

export function Chat({ game }: { game: Game }) {
  const { speechBytes } = useStore(game.abilities);
  return (
    <section class="chat">
      <Lines game={game} />
      {speechBytes > 0 && <Mouthpiece game={game} mostBytes={speechBytes} />}
    </section>
  );
}
