// Why a container is where it is, and what the planner will do with it.

import type { ExplainResponse } from "@proto/admin";
import type { JSX } from "preact";

import type { Polled } from "../api/polling.ts";
import { sentence } from "../ui/format.ts";
import { WorkerName } from "../ui/names.tsx";
import { Fact } from "../ui/parts.tsx";
import { Section } from "./panel.tsx";

export function Explanation({
  explained: { value, error },
}: {
  explained: Polled<ExplainResponse>;
}): JSX.Element {
  return (
    <Section title="Explanation">
      {error !== undefined && <p class="muted">{sentence(error.message)}</p>}
      {error === undefined && value !== undefined && (
        <dl class="facts prose">
          <Fact label="Why here">{sentence(value.whyHere)}</Fact>
          <Fact label="Next pass">{sentence(value.verdict)}</Fact>
          {value.destination !== "" && (
            <Fact label="Would go to">
              <WorkerName name={value.destination} />
            </Fact>
          )}
        </dl>
      )}
    </Section>
  );
}
