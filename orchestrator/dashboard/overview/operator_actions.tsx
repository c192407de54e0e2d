// The log of what operators have asked for.

import type { OperatorAction } from "@proto/history";
import type { JSX } from "preact";

import { call } from "../api/client.ts";
import { effectOf } from "../api/outcome.ts";
import { usePoll } from "../api/polling.ts";
import { clockTime, sentence } from "../ui/format.ts";
import { Badge, Card, Empty } from "../ui/parts.tsx";

const METHOD_NAMES: Partial<Record<string, string>> = {
  AddContainer: "Add",
  CreateSignInCode: "Make a sign-in link",
  RemoveContainer: "Remove",
  SetDiagnostics: "Set diagnostics",
  SetPolicy: "Set",
  SignIn: "Sign in",
};

/** A long request is cut short, and so is no longer JSON. */
function inWords(request: string): string {
  try {
    const fields = Object.entries(JSON.parse(request) as Record<string, unknown>);
    const written = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
    return fields.map(([key, value]) => `${key} ${written(value)}`).join(", ");
  } catch {
    return request;
  }
}

function Entry({ action }: { action: OperatorAction }): JSX.Element {
  const { method, request, statedName, credential, peer, outcome, error } = action;
  const proof = credential === "none" ? "" : `, with a ${credential}`;
  return (
    <li>
      <time>{clockTime(Number(action.unixMs))}</time>
      <div>
        <div class="headline">
          <b>{METHOD_NAMES[method] ?? method}</b>
          <span>{inWords(request)}</span>
          {effectOf(outcome) === "refused" && <Badge tone="danger">Refused</Badge>}
          {effectOf(outcome) === "unknown" && <Badge tone="warning">Outcome unknown</Badge>}
        </div>
        <p class="muted">
          By {statedName === "" ? peer : `“${statedName}” at ${peer}`}
          {proof}. {sentence(error)}
        </p>
      </div>
    </li>
  );
}

export function OperatorActions(): JSX.Element {
  const { value, error } = usePoll(() => call("ListActions", {}), 3000);
  return (
    <Card title="Operator actions" span={6}>
      {value === undefined && (
        <Empty>{error === undefined ? "Loading…" : sentence(error.message)}</Empty>
      )}
      {value?.actions.length === 0 && (
        <Empty>Nobody has acted since this orchestrator began to lead.</Empty>
      )}
      <ol class="log" aria-label="Latest actions" tabIndex={0}>
        {value?.actions.map((action) => (
          <Entry key={action.sequence} action={action} />
        ))}
      </ol>
    </Card>
  );
}
