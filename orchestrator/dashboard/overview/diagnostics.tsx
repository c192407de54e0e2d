// Each process's diagnostic counters, the recent events of one, and the verbose switch.

import type { DiagnosticEvent, DiagnosticSnapshot, ProcessDiagnostics } from "@proto/diagnostics";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { useAction } from "../api/action.ts";
import { call } from "../api/client.ts";
import { setVerbose } from "../api/deeds.ts";
import { usePoll } from "../api/polling.ts";
import { count, duration, sentence } from "../ui/format.ts";
import { Badge, Card, Refusal } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";

const PERIOD_MS = 5000;

/** Counters go by "channel|stage|outcome". */
function counted({ counters }: DiagnosticSnapshot, ...outcomes: string[]): string {
  const matching = Object.entries(counters).filter(([key]) =>
    outcomes.includes(key.split("|")[2] ?? ""),
  );
  return count(matching.reduce((sum, [, value]) => sum + Number(value), 0));
}

function figure(
  title: string,
  read: (snapshot: DiagnosticSnapshot) => string,
  minor = "",
): Column<ProcessDiagnostics> {
  return {
    title,
    class: `number ${minor}`,
    cell: ({ snapshot }) => (snapshot === undefined ? "–" : read(snapshot)),
  };
}

const PROCESS_COLUMNS: Column<ProcessDiagnostics>[] = [
  {
    title: "Process",
    cell: ({ name, snapshot }) => (
      <>
        {name} {snapshot === undefined && <Badge tone="warning">No answer</Badge>}
      </>
    ),
  },
  figure("Executed", (snapshot) => counted(snapshot, "executed")),
  figure("Failed", (snapshot) => counted(snapshot, "rejected", "expired", "cancelled")),
  figure("Pending", (snapshot) => count(snapshot.activePending), "minor"),
  figure("Mean time", (snapshot) => `${count(Number(snapshot.averageEndToEndMs))} ms`, "minor"),
  figure("Longest", (snapshot) => `${count(Number(snapshot.maxEndToEndMs))} ms`, "minor"),
];

const EVENT_COLUMNS: Column<DiagnosticEvent>[] = [
  { title: "At uptime", cell: ({ monotonicMs }) => duration(Number(monotonicMs) / 1000) },
  { title: "Channel", cell: ({ channel }) => channel },
  { title: "Stage", cell: ({ stage }) => stage },
  { title: "Outcome", cell: ({ outcome }) => outcome },
  { title: "Reason", cell: ({ reasonCode }) => reasonCode },
  { title: "Correlation", cell: ({ correlationId }) => <code>{correlationId}</code> },
  { title: "Took", class: "number", cell: ({ elapsedMs }) => `${elapsedMs} ms` },
  { title: "Repeats", class: "number", cell: ({ suppressedCount }) => count(suppressedCount) },
];

function Events({ process }: { process: string }): JSX.Element {
  const { value } = usePoll(() => call("GetDiagnostics", {}), PERIOD_MS);
  const events = value?.processes.find(({ name }) => name === process)?.snapshot?.events ?? [];
  return (
    <Table
      label={`Events of ${process}`}
      columns={EVENT_COLUMNS}
      rows={events.toReversed()}
      keyOf={(event) => String(events.indexOf(event))}
      empty={
        value === undefined
          ? "Asking…"
          : `${process} has kept no events. Only warnings are kept, unless verbose is on.`
      }
    />
  );
}

export function Diagnostics(): JSX.Element {
  const { value, error } = usePoll(() => call("GetDiagnostics", { summary: true }), PERIOD_MS);
  const [opened, setOpened] = useState("");
  const action = useAction();
  const verbose = value?.verbose ?? false;
  const eventsButton = ({ name }: ProcessDiagnostics) => (
    <button
      type="button"
      aria-label={`Events of ${name}`}
      aria-expanded={name === opened}
      onClick={() => setOpened(name === opened ? "" : name)}
    >
      {name === opened ? "Hide" : "Show"}
    </button>
  );
  const verboseSwitch = (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-checked={verbose}
      onClick={() => action.run(() => setVerbose(!verbose))}
    >
      Verbose
    </button>
  );
  return (
    <Card title="Diagnostics" span={12} aside={verboseSwitch}>
      <Refusal text={action.refusal} />
      <Table
        label="Table of processes"
        columns={[...PROCESS_COLUMNS, { title: "Events", class: "number", cell: eventsButton }]}
        rows={value?.processes ?? []}
        keyOf={({ role, name }) => `${role} ${name}`}
        empty={error === undefined ? "Asking the processes…" : sentence(error.message)}
      />
      {opened !== "" && <Events process={opened} />}
    </Card>
  );
}
