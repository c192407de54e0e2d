// The methods of the admin API that the page calls, each with its request and its response.

import type * as admin from "@proto/admin";
import type * as diagnostics from "@proto/diagnostics";
import type * as history from "@proto/history";
import type * as map from "@proto/map";
import type * as state from "@proto/state";

export interface Methods {
  Drain: [admin.DrainRequest, admin.DrainResponse];
  Explain: [admin.ExplainRequest, admin.ExplainResponse];
  GetContainerHistory: [history.GetContainerHistoryRequest, history.GetContainerHistoryResponse];
  GetDiagnostics: [diagnostics.GetDiagnosticsRequest, diagnostics.GetDiagnosticsResponse];
  GetHistory: [history.GetHistoryRequest, history.GetHistoryResponse];
  GetMap: [map.GetMapRequest, map.GetMapResponse];
  GetState: [state.GetStateRequest, state.GetStateResponse];
  Hold: [admin.HoldRequest, admin.HoldResponse];
  ListActions: [history.ListActionsRequest, history.ListActionsResponse];
  ListDecisions: [history.ListDecisionsRequest, history.ListDecisionsResponse];
  Move: [admin.MoveRequest, admin.MoveResponse];
  Pin: [admin.PinRequest, admin.PinResponse];
  Rebalance: [admin.RebalanceRequest, admin.RebalanceResponse];
  Release: [admin.ReleaseRequest, admin.ReleaseResponse];
  SetDiagnostics: [diagnostics.SetDiagnosticsRequest, diagnostics.SetDiagnosticsResponse];
  SetPolicy: [admin.SetPolicyRequest, admin.SetPolicyResponse];
  SignIn: [admin.SignInRequest, admin.SignInResponse];
  Unpin: [admin.UnpinRequest, admin.UnpinResponse];
}

/** A response's `names`: the name of each container whose id is not its name. */
export type Names = Readonly<Record<string, string>>;

export function nameIn(names: Names, id: string): string {
  // A container may be called "constructor".
  return Object.hasOwn(names, id) ? (names[id] ?? id) : id;
}
