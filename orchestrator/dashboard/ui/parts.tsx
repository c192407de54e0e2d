// The small pieces that pages are made of.

import type { ComponentChildren, JSX } from "preact";

import type { IconName } from "./icon_paths.ts";
import { Icon } from "./icons.tsx";
import { type Tone, toneOfLoad } from "./tone.ts";

interface Parent {
  children?: ComponentChildren;
}

interface CardProps extends Parent {
  title: string;
  /** Stands at the end of the heading's line. */
  aside?: ComponentChildren;
  /** Of the overview's twelve columns. */
  span: 4 | 6 | 8 | 12;
}

export function Card({ title, aside, span, children }: CardProps): JSX.Element {
  return (
    <section class={`card span-${span}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Badge(props: Parent & { tone: Tone; icon?: IconName }): JSX.Element {
  return (
    <span class={`badge ${props.tone}`}>
      {props.icon !== undefined && <Icon name={props.icon} />}
      {props.children}
    </span>
  );
}

export function Notice({ tone, children }: Parent & { tone: Tone }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon name="warning" />
      <div>{children}</div>
    </div>
  );
}

export function Refusal({ text }: { text: string }): JSX.Element | null {
  return text === "" ? null : <Notice tone="danger">{text}</Notice>;
}

export function Empty({ children }: Parent): JSX.Element {
  return <p class="empty">{children}</p>;
}

/** A bar that is full at a share of 1. */
export function Meter({ share, label }: { share: number; label: string }): JSX.Element {
  const filled = Math.min(share, 1) * 100;
  return (
    <span
      class={`meter ${toneOfLoad(share)}`}
      role="meter"
      aria-label={label}
      aria-valuenow={Math.round(filled)}
    >
      {share > 0 && <span style={{ width: `${filled}%` }} />}
    </span>
  );
}

/** A row of a `<dl class="facts">`. */
export function Fact({ label, children }: Parent & { label: string }): JSX.Element {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}
