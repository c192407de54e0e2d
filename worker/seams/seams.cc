#include "worker/seams/seams.h"

#include <utility>

namespace tessera::worker {
namespace {

void VisitBatches(const v1::Parcel& parcel, absl::FunctionRef<void(const v1::Batch&)> visit) {
  for (const v1::Batch& batch : parcel.handovers()) visit(batch);
  for (const v1::Transfer& transfer : parcel.transfers()) visit(transfer.batch());
}

}  // namespace

Seams::Seams(WorkerId self, Geometry geometry, Simulation& simulation, Holdings& holdings,
             Links& links, HandoverLog& log)
    : self_(self),
      geometry_(std::move(geometry)),
      simulation_(simulation),
      holdings_(holdings),
      links_(links),
      log_(log) {}

bool Seams::IsSound(const v1::CrossRequest& message) const {
  bool sound = true;
  for (const v1::Parcel& parcel : message.parcels()) {
    VisitBatches(parcel, [&](const v1::Batch& batch) {
      sound &= batch.container() < geometry_.size() && Validate(batch).ok();
    });
  }
  return sound;
}

std::optional<WorkerId> Seams::DestinationOf(ContainerKey container, Instant now) {
  const WorkerId owner = holdings_.OwnerOf(container);
  return links_.IsClear(owner, now) ? std::optional(owner) : std::nullopt;
}

bool Seams::TakeIn(Tick tick, Instant now) {
  bool took_container = false;
  links_.Deliver(tick, [&](v1::Parcel& parcel) {
    for (v1::Transfer& transfer : *parcel.mutable_transfers()) {
      holdings_.Activate(ContainerKey{transfer.batch().container()}, Epoch{transfer.epoch()});
      Accept(std::move(*transfer.mutable_batch()), now);
      took_container = true;
    }
    for (v1::Batch& batch : *parcel.mutable_handovers()) {
      counts_.received += EntityCount(batch);
      Accept(std::move(batch), now);
    }
  });
  RetryParked(now);
  return took_container;
}

void Seams::Accept(v1::Batch batch, Instant now) {
  const ContainerKey container{batch.container()};
  if (holdings_.IsOpen(container)) {
    log_.NoteArrival(batch);
    simulation_.Insert(batch);
  } else if (const std::optional<WorkerId> owner = DestinationOf(container, now)) {
    counts_.sent += EntityCount(batch);
    NoteDeparture(*owner, batch);
    *links_.Outgoing(*owner).add_handovers() = std::move(batch);
  } else {
    NoteDeparture(self_, batch);
    parked_.push_back(std::move(batch));
  }
}

void Seams::RetryParked(Instant now) {
  for (v1::Batch& batch : std::exchange(parked_, {})) {
    const ContainerKey container{batch.container()};
    if (holdings_.IsOpen(container) || DestinationOf(container, now)) {
      Accept(std::move(batch), now);
    } else {
      parked_.push_back(std::move(batch));
    }
  }
}

bool Seams::SendOut(std::vector<v1::Batch> leavers, Tick tick, Instant now) {
  for (v1::Batch& batch : leavers) Accept(std::move(batch), now);
  bool sent_container = false;
  for (const v1::Route& route : holdings_.TransfersDue()) {
    // While the heir is not keeping up, the container does better to go on ticking here.
    const WorkerId heir{route.next_worker()};
    if (!links_.IsClear(heir, now)) continue;
    v1::Transfer& transfer = *links_.Outgoing(heir).add_transfers();
    transfer.set_epoch(route.next_epoch());
    *transfer.mutable_batch() = holdings_.GiveUp(ContainerKey{route.container()});
    NoteDeparture(heir, *transfer.mutable_batch());
    sent_container = true;
  }
  links_.Flush(tick, now);
  return sent_container;
}

void Seams::NoteDeparture(WorkerId to, v1::Batch& batch) {
  CountHop(batch);
  v1::Departure departure;
  departure.set_from_worker(Raw(self_));
  departure.set_to_worker(Raw(to));
  *departure.mutable_batch() = batch;
  log_.NoteDeparture(std::move(departure));
}

void Seams::VisitWaiting(absl::FunctionRef<void(const v1::Batch&)> visit) const {
  for (const v1::Batch& batch : parked_) visit(batch);
  links_.VisitUndelivered([&](const v1::Parcel& parcel) { VisitBatches(parcel, visit); });
}

void Seams::VisitTravelling(absl::FunctionRef<void(const v1::Batch&)> visit) const {
  for (const v1::Batch& batch : parked_) visit(batch);
  links_.VisitUnacknowledged([&](const v1::Parcel& parcel) { VisitBatches(parcel, visit); });
}

}  // namespace tessera::worker
