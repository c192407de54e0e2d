#include "testing/cluster/disk.h"

#include <string_view>

#include "common/status.h"
#include "orchestrator/store/sql/open.h"

namespace tessera::sim {

class Disk::Connection final : public store::Database {
 public:
  Connection(Disk& disk, const Process& process)
      : disk_(disk), process_(process), term_(++disk.term_) {}

  absl::Status Write(Body body) override {
    if (term_ != disk_.term_ || !process_.is_alive()) return absl::AbortedError("deposed");
    if (disk_.Strikes(Trouble::kOutage, 1)) return absl::UnavailableError("the store is away");
    touched_entities_ = false;
    TESSERA_RETURN_IF_ERROR(disk_.database_->Write([&] {
      TESSERA_RETURN_IF_ERROR(body());
      return LoseConnectionSometimes();
    }));
    if (disk_.on_commit) disk_.on_commit(touched_entities_);
    return LoseConnectionSometimes();
  }

  absl::Status Read(Body body) override { return disk_.database_->Read(body); }

  absl::Status Query(const char* sql, Parameters parameters, RowVisitor visit) override {
    if (disk_.Strikes(Trouble::kErrors, 0.03)) return absl::DataLossError("a statement failed");
    const std::string_view text = sql;
    const std::string& ignored = disk_.ignored_statement;
    if (!ignored.empty() && text.find(ignored) != std::string_view::npos) return absl::OkStatus();
    touched_entities_ |= !text.starts_with("SELECT") && text.find("batches") != text.npos;
    return disk_.database_->Query(sql, parameters, visit);
  }

 private:
  // Before the commit or after it: the writer cannot tell which.
  absl::Status LoseConnectionSometimes() {
    if (!disk_.Strikes(Trouble::kUnknownCommits, 0.2)) return absl::OkStatus();
    return absl::UnavailableError("the connection broke during a commit");
  }

  Disk& disk_;
  const Process& process_;
  const std::uint64_t term_;
  bool touched_entities_ = false;
};

Disk::Disk(Timeline& timeline)
    : timeline_(timeline), database_(store::OpenWriter(":memory:").value()) {}

std::unique_ptr<store::Database> Disk::Connect(const Process& process) {
  return std::make_unique<Connection>(*this, process);
}

void Disk::Inflict(Trouble trouble, Duration length) {
  trouble_ = trouble;
  trouble_until_ = timeline_.now() + length;
}

bool Disk::Strikes(Trouble trouble, double chance) {
  return trouble == trouble_ && timeline_.now() < trouble_until_ &&
         timeline_.random().Chance(chance);
}

}  // namespace tessera::sim
