#include "orchestrator/store/resting.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/status.h"

namespace tessera::store {
namespace {

// A statement with a list in it, which is run on many ids at a time.
struct ListStatement {
  const char* head;
  // Around each id's parameter.
  const char* before_id;
  const char* after_id;
  const char* tail;
};

constexpr ListStatement kUpsert = {
    "INSERT INTO resting_entities (container, id) VALUES ", "($1, ", ")",
    " ON CONFLICT (id) DO UPDATE SET container = excluded.container"};
constexpr ListStatement kSelect = {"SELECT id, container FROM resting_entities WHERE id IN (", "",
                                   "", ")"};

std::string TextOf(const ListStatement& statement, std::size_t first_parameter, std::size_t ids) {
  std::string text = statement.head;
  for (std::size_t index = 0; index < ids; ++index) {
    absl::StrAppend(&text, index == 0 ? "" : ", ", statement.before_id, "$",
                    first_parameter + index, statement.after_id);
  }
  return text + statement.tail;
}

// Lists come in a few lengths only, since the connection keeps each text prepared.
absl::Status RunOnAll(Database& database, const ListStatement& statement,
                      std::vector<Parameter> parameters, std::span<const EntityId> ids,
                      Database::RowVisitor visit) {
  const std::size_t fixed = parameters.size();
  for (const std::size_t length : {256, 64, 16, 4, 1}) {
    if (ids.size() < length) continue;
    const std::string text = TextOf(statement, fixed + 1, length);
    for (; ids.size() >= length; ids = ids.subspan(length)) {
      parameters.resize(fixed);
      for (const EntityId id : ids.first(length)) {
        parameters.emplace_back(static_cast<std::int64_t>(Raw(id)));
      }
      TESSERA_RETURN_IF_ERROR(database.Query(text.c_str(), parameters, visit));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Retire(Transaction& transaction, const v1::Retirement& retirement) {
  const Ledger& ledger = transaction.ledger();
  v1::LeaseRecord lease = *ledger.FindLease(Epoch{retirement.epoch()});
  const ContainerKey container{lease.container()};
  lease.clear_from_worker();
  lease.set_entities(retirement.ids_size());
  lease.set_idle(true);
  lease.set_wake_tick(retirement.wake_tick());
  transaction.Vacate(lease);

  if (const v1::LeaseRecord* reservation = ledger.TenureOf(container).reservation) {
    TESSERA_RETURN_IF_ERROR(transaction.Remove(Epoch{reservation->epoch()}));
  }
  // Without the newer lease, one that its holder has yet to let go of would count again.
  const bool supersedes = ledger.TenureOf(container).former != nullptr;
  const Epoch epoch{lease.epoch()};
  if (retirement.ids().empty() && !supersedes) {
    TESSERA_RETURN_IF_ERROR(transaction.Remove(epoch));
  } else if (IsHome(container) && retirement.wake_tick() == 0 && !supersedes) {
    TESSERA_RETURN_IF_ERROR(
        transaction.shelves().Relabel(Shelf::Image(epoch), Shelf::Home(container)));
    TESSERA_RETURN_IF_ERROR(transaction.Remove(epoch));
  }
  // A character's id says which is its home.
  if (IsHome(container)) return absl::OkStatus();
  std::vector<EntityId> ids;
  ids.reserve(retirement.ids_size());
  for (const std::uint64_t id : retirement.ids()) ids.push_back(EntityId{id});
  return IndexResting(transaction.database(), container, std::move(ids));
}

void Wake(Transaction& transaction, ContainerKey container) {
  const v1::LeaseRecord* resting = transaction.ledger().TenureOf(container).lease;
  if (resting == nullptr || !resting->idle()) return;
  v1::LeaseRecord lease = *resting;
  lease.clear_idle();
  lease.clear_wake_tick();
  transaction.Put(lease);
}

absl::Status IndexResting(Database& database, ContainerKey container, std::vector<EntityId> ids) {
  const auto key = static_cast<std::int64_t>(Raw(container));
  TESSERA_RETURN_IF_ERROR(
      database.Execute("DELETE FROM resting_entities WHERE container = $1", {key}));
  // PostgreSQL refuses to upsert one row twice in a statement.
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return RunOnAll(database, kUpsert, {key}, ids, IgnoreRow);
}

absl::StatusOr<absl::btree_map<EntityId, ContainerKey>> FindResting(Database& database,
                                                                    std::span<const EntityId> ids) {
  absl::btree_map<EntityId, ContainerKey> found;
  TESSERA_RETURN_IF_ERROR(RunOnAll(database, kSelect, {}, ids, [&](const Row& row) {
    found[static_cast<EntityId>(row.Integer(0))] = static_cast<ContainerKey>(row.Integer(1));
    return absl::OkStatus();
  }));
  return found;
}

}  // namespace tessera::store
