#include "worker/seams/seams.h"

#include <utility>

namespace tessera::worker {
namespace {

void VisitBatches(const v1::Parcel& parcel, absl::FunctionRef<void(const v1::Batch&)> visit) {
  for (const v1::Batch& batch : parcel.handovers()) visit(batch);
  for (const v1::Transfer& transfer : parcel.transfers()) visit(transfer.batch());
}

}  // namespace

Seams::Seams(WorkerId self, const Geometry& geometry, Simulation& simulation, Holdings& holdings,
             Routes& routes, Links& links, Ghosts& ghosts, Courier& courier, HandoverLog& log,
             diagnostics::Recorder& recorder)
    : self_(self),
      geometry_(geometry),
      simulation_(simulation),
      holdings_(holdings),
      routes_(routes),
      links_(links),
      ghosts_(ghosts),
      courier_(courier),
      log_(log),
      recorder_(recorder) {}

bool Seams::IsSound(const v1::CrossRequest& message) {
  bool sound = true;
  for (const v1::Parcel& parcel : message.parcels()) {
    VisitBatches(parcel, [&](const v1::Batch& batch) { sound &= Validate(batch).ok(); });
  }
  return sound;
}

WorkerId Seams::TakerOf(ContainerKey container, Instant now) {
  const WorkerId owner = holdings_.OwnerOf(container);
  return links_.IsClear(owner, now) ? owner : kNoWorker;
}

bool Seams::TakeIn(Tick tick, Instant now) {
  bool took_container = false;
  links_.Deliver(tick, now, [&](WorkerId from, v1::Parcel& parcel) {
    ghosts_.Receive(from, parcel.ghosts());
    if (!parcel.handovers().empty()) {
      recorder_.Record(
          {.channel = diagnostics::Channel::kHandover,
           .stage = diagnostics::Stage::kReceived,
           .correlation = diagnostics::Correlation::OfParcel(from, self_, parcel.sequence()),
           .subject = diagnostics::Subject::Worker(from)},
          now);
    }
    for (v1::Transfer& transfer : *parcel.mutable_transfers()) {
      NoteTransfer(diagnostics::Stage::kReceived, transfer, now);
      holdings_.Activate(ContainerKey{transfer.batch().container()}, Epoch{transfer.epoch()});
      Accept(std::move(*transfer.mutable_batch()), now);
      took_container = true;
    }
    for (v1::Batch& batch : *parcel.mutable_handovers()) {
      counts_.received += EntityCount(batch);
      Accept(std::move(batch), now);
    }
    courier_.TakeIn(parcel);
  });
  RetryParked(now);
  return took_container;
}

ContainerKey Seams::Readdress(v1::Batch& batch) const {
  const ContainerKey container{batch.container()};
  if (geometry_.Contains(container) || holdings_.IsOpen(container)) return container;
  Vec3 position;
  ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
    position = WorldPositionAt(block, row);
  });
  const ContainerKey home = geometry_.HomeOf(position);
  batch.set_container(Raw(home));
  return home;
}

void Seams::Accept(v1::Batch batch, Instant now) {
  const ContainerKey container = Readdress(batch);
  if (holdings_.IsOpen(container)) {
    log_.NoteArrival(batch);
    simulation_.Insert(batch);
  } else if (const WorkerId taker = TakerOf(container, now); taker != kNoWorker) {
    counts_.sent += EntityCount(batch);
    handover_bytes_[container] += batch.ByteSizeLong();
    NoteDeparture(taker, batch);
    *links_.Outgoing(taker).add_handovers() = std::move(batch);
  } else {
    recorder_.Record({.channel = diagnostics::Channel::kHandover,
                      .stage = diagnostics::Stage::kParked,
                      .reason = diagnostics::Reason::kNoOwner},
                     now);
    NoteDeparture(self_, batch);
    parked_.push_back(std::move(batch));
  }
}

void Seams::RetryParked(Instant now) {
  for (v1::Batch& batch : std::exchange(parked_, {})) {
    const ContainerKey container = Readdress(batch);
    routes_.Want(container, /*here=*/false);
    if (holdings_.IsOpen(container) || TakerOf(container, now) != kNoWorker) {
      Accept(std::move(batch), now);
    } else {
      parked_.push_back(std::move(batch));
    }
  }
}

bool Seams::SendOut(std::vector<v1::Batch> leavers, Instant now) {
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
    NoteTransfer(diagnostics::Stage::kSent, transfer, now);
    sent_container = true;
  }
  return sent_container;
}

void Seams::NoteTransfer(diagnostics::Stage stage, const v1::Transfer& transfer, Instant now) {
  // The id of any other container may be made from a character's.
  const ContainerKey container{transfer.batch().container()};
  const std::string id =
      TypeOf(container) == ContainerType::kAuthored ? geometry_.IdOf(container) : "";
  recorder_.Record({.channel = diagnostics::Channel::kMove,
                    .stage = stage,
                    .correlation = diagnostics::Correlation::OfMove(Epoch{transfer.epoch()}),
                    .subject = diagnostics::Subject::Declared(id)},
                   now);
}

void Seams::NoteDeparture(WorkerId to, v1::Batch& batch) {
  CountHop(batch);
  courier_.OnDeparture(to, batch);
  v1::Departure departure;
  departure.set_from_worker(Raw(self_));
  departure.set_to_worker(Raw(to));
  *departure.mutable_batch() = batch;
  log_.NoteDeparture(std::move(departure));
}

absl::flat_hash_map<ContainerKey, std::uint64_t> Seams::TakeBytes() {
  absl::flat_hash_map<ContainerKey, std::uint64_t> bytes = ghosts_.TakeBytes();
  for (const auto& [container, sent] : std::exchange(handover_bytes_, {})) bytes[container] += sent;
  return bytes;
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
