// Shows a dry run before the policy is changed or a pass is run.

import type { RebalanceResponse } from "@proto/admin";
import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { asApiError, call } from "../api/client.ts";
import { rebalance, setPolicy } from "../api/deeds.ts";
import { nameIn } from "../api/methods.ts";
import { Choice } from "../ui/choice.tsx";
import { Confirm } from "../ui/confirm.tsx";
import { compareNames, count, percent, ratio, sentence } from "../ui/format.ts";
import { Empty, Fact, Refusal } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";

interface DialogProps {
  mesh: GetStateResponse;
  onClose: () => void;
}

const POLICY_NOTES: Partial<Record<string, string>> = {
  cost: "Weighs balance, the traffic between workers and the price of each move.",
  pack: "Uses the fewest workers that stay under the target utilization.",
  curve: "Gives each worker an equal run of a Morton curve.",
  static: "Places containers that have no owner, and never balances.",
};

function Forecast({ plan }: { plan: RebalanceResponse }): JSX.Element {
  const change = (before: string, after: string): string =>
    before === after ? before : `${before} → ${after}`;
  return (
    <>
      <p>{sentence(plan.verdict)}</p>
      <dl class="figures">
        <Fact label="Moves">{count(plan.moves.length)}</Fact>
        <Fact label="Imbalance">
          {change(ratio(plan.imbalanceBefore), ratio(plan.imbalanceAfter))}
        </Fact>
        {plan.workers
          .toSorted((first, second) => compareNames(first.worker, second.worker))
          .map(({ worker, before, after }) => (
            <Fact label={`Load of ${worker}`}>{change(percent(before), percent(after))}</Fact>
          ))}
      </dl>
      {plan.moves.length > 0 && (
        <Table
          label="Proposed moves"
          columns={[
            { title: "Container", cell: ({ container }) => nameIn(plan.names, container) },
            { title: "Move", cell: ({ from, to }) => `${from} → ${to}` },
            { title: "Reason", class: "prose minor", cell: ({ reason }) => reason },
          ]}
          rows={plan.moves}
          keyOf={({ container }) => container}
          empty=""
        />
      )}
    </>
  );
}

function DryRun({ policy }: { policy: string }): JSX.Element {
  const [outcome, setOutcome] = useState<RebalanceResponse | string | undefined>(undefined);
  useEffect(() => {
    call("Rebalance", { dryRun: true, policy }).then(setOutcome, (error: unknown) =>
      setOutcome(sentence(asApiError(error).message)),
    );
  }, []);
  return (
    <section class="dry-run" aria-label="Dry run" aria-live="polite">
      <h3>Dry run of one pass</h3>
      {outcome === undefined && <Empty>Planning…</Empty>}
      {typeof outcome === "string" && <Refusal text={outcome} />}
      {typeof outcome === "object" && <Forecast plan={outcome} />}
    </section>
  );
}

export function PolicyDialog({ mesh, onClose }: DialogProps): JSX.Element {
  const [policy, choose] = useState(mesh.policy);
  const deed = () => setPolicy(policy);
  return (
    <Confirm
      title="Change the policy"
      verb={`Switch to ${policy}`}
      disabled={policy === mesh.policy}
      deed={deed}
      onClose={onClose}
    >
      <Choice
        label="Policy"
        options={mesh.policies}
        value={policy}
        describe={String}
        onChange={choose}
      />
      <p class="muted">
        {POLICY_NOTES[policy]} {policy === mesh.filePolicy && "The world file names this one."}
      </p>
      <DryRun key={policy} policy={policy} />
    </Confirm>
  );
}

export function RebalanceDialog({ mesh, onClose }: DialogProps): JSX.Element {
  return (
    <Confirm title="Rebalance now" verb="Rebalance" deed={rebalance} onClose={onClose}>
      <p class="muted">Runs a pass at once, without waiting for cooldowns.</p>
      <DryRun policy={mesh.policy} />
    </Confirm>
  );
}
