#include "orchestrator/telemetry/board.h"

#include <ranges>
#include <utility>

#include "absl/strings/str_format.h"
#include "common/status.h"

namespace tessera::telemetry {
namespace {

template <typename Elements>
std::size_t BytesOf(const Elements& elements) {
  return elements.size() * sizeof(typename Elements::value_type);
}

// Roughly the memory that keeping a document takes. Short rows take far more than their text.
std::size_t FootprintOf(const Document& document) {
  // The rows' strings are at most a second copy of the text.
  std::size_t bytes = 2 * document.text.size() + BytesOf(document.containers) +
                      BytesOf(document.seams) + BytesOf(document.holds) +
                      BytesOf(document.cohesion) + BytesOf(document.portal_links);
  for (const CohesionRow& row : document.cohesion) bytes += BytesOf(row.containers);
  for (const PortalLinkRow& row : document.portal_links) bytes += BytesOf(row.containers);
  return bytes;
}

}  // namespace

Board::Board(const v1::WorldConfig& config) : cost_(CostModel::From(config)) {}

absl::Status Board::Accept(Document document, Instant now, OwnerOf owner_of, Standing standing) {
  const std::string worker = document.worker;
  if (standing == Standing::kUnregistered) {
    const std::size_t bytes = FootprintOf(document);
    if (!CheckRoomFor(worker, bytes).ok()) Expire(now);
    TESSERA_RETURN_IF_ERROR(CheckRoomFor(worker, bytes));
    unregistered_bytes_[worker] = bytes;
  } else {
    unregistered_bytes_.erase(worker);
  }

  std::erase_if(document.containers, [&](const ContainerRow& row) {
    const std::string_view owner = owner_of(row.id);
    return !owner.empty() && owner != worker;
  });
  holds_.SetWorkerHolds(worker, document.holds, now);
  auto post = std::make_shared<Post>(Post{.document = std::move(document), .received = now});
  CreditRows(*post);
  DropPost(worker);
  posts_.emplace(worker, std::move(post));
  return absl::OkStatus();
}

absl::Status Board::CheckRoomFor(const std::string& poster, std::size_t bytes) const {
  if (!unregistered_bytes_.contains(poster) &&
      unregistered_bytes_.size() >= kMaxUnregisteredPosters) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "%d unregistered posters have live documents or holds already, which is the limit",
        kMaxUnregisteredPosters));
  }
  for (const auto& [other, charged] : unregistered_bytes_) {
    if (other != poster) bytes += charged;
  }
  if (bytes > kMaxUnregisteredBytes) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "the documents of unregistered posters would take more than the limit of %d MiB",
        kMaxUnregisteredBytes >> 20));
  }
  return absl::OkStatus();
}

void Board::CreditRows(Post& post) {
  // Backwards, so that of two rows with one id only the last is stored and counted.
  for (const ContainerRow& row : std::views::reverse(post.document.containers)) {
    const auto [credit, added] = credits_.insert({&post, &row});
    if (!added) {
      if (credit->post == &post) continue;
      --credit->post->credited;
      credit->post = &post;
      credit->row = &row;
    }
    ++post.credited;
    post.entities += row.entities();
    post.players += row.players;
    post.bots += row.bots;
    post.tick_ms += row.tick_ms;
  }
}

void Board::DropPost(std::string_view worker) {
  const auto entry = posts_.find(worker);
  if (entry == posts_.end()) return;
  Post& post = *entry->second;
  for (const ContainerRow& row : post.document.containers) {
    if (post.credited == 0) break;
    const auto credit = credits_.find({&post, &row});
    if (credit == credits_.end() || credit->post != &post) continue;
    credits_.erase(credit);
    --post.credited;
  }
  posts_.erase(entry);
}

void Board::Forget(std::string_view worker) {
  // The empty name is the operator's.
  if (worker.empty()) return;
  holds_.SetWorkerHolds(worker, {}, Instant{});
  unregistered_bytes_.erase(std::string(worker));
  DropPost(worker);
}

void Board::Expire(Instant now) {
  for (auto next = posts_.begin(); next != posts_.end();) {
    const auto& [worker, post] = *next++;
    if (!post->IsLive(now)) DropPost(worker);
  }
  holds_.Expire(now);
  std::erase_if(unregistered_bytes_, [this](const auto& poster) {
    return !posts_.contains(poster.first) && !holds_.HasHolds(poster.first);
  });
}

bool Board::DetailWanted(Instant now) const {
  return map_read_ && now - *map_read_ <= kDetailWindow;
}

void Board::SetOperatorHold(std::string_view container, Instant deadline) {
  holds_.SetOperatorHold(container, deadline);
}

void Board::ClearOperatorHold(std::string_view container) { holds_.ClearOperatorHold(container); }

std::vector<Hold> Board::LiveHolds(Instant now) const { return holds_.Live(now); }

std::vector<Hold> Board::HoldsOn(std::string_view container, Instant now) const {
  return holds_.On(container, now);
}

std::vector<CohesionEntry> Board::Cohesion(Instant now) const {
  std::vector<const Document*> documents;
  for (const auto& [worker, post] : posts_) {
    if (post->IsLive(now)) documents.push_back(&post->document);
  }
  return MergeCohesion(documents);
}

WorkerSummary Board::Post::Summary(Instant now) const {
  return {
      .worker = document.worker,
      .age = now - received,
      .entities = entities,
      .players = players,
      .bots = bots,
      .tick_ms = tick_ms,
      .containers_truncated = document.containers_truncated,
  };
}

const Board::Post* Board::FindLive(std::string_view worker, Instant now) const {
  const auto post = posts_.find(worker);
  return post != posts_.end() && post->second->IsLive(now) ? post->second.get() : nullptr;
}

std::optional<WorkerSummary> Board::SummaryOf(std::string_view worker, Instant now) const {
  const Post* post = FindLive(worker, now);
  if (post == nullptr) return std::nullopt;
  return post->Summary(now);
}

Posting Board::PostingOf(const std::shared_ptr<Post>& post) {
  return {{post, &post->document}, post->received};
}

std::optional<Posting> Board::PostingOf(std::string_view worker, Instant now) const {
  const auto post = posts_.find(worker);
  if (post == posts_.end() || !post->second->IsLive(now)) return std::nullopt;
  return PostingOf(post->second);
}

std::vector<Posting> Board::Postings(Instant now) const {
  std::vector<Posting> postings;
  for (const auto& [worker, post] : posts_) {
    if (post->IsLive(now)) postings.push_back(PostingOf(post));
  }
  return postings;
}

std::vector<WorkerSummary> Board::Summaries(Instant now) const {
  std::vector<WorkerSummary> summaries;
  for (const auto& [worker, post] : posts_) {
    if (post->IsLive(now)) summaries.push_back(post->Summary(now));
  }
  return summaries;
}

std::vector<CostRow> Board::CostRows(Instant now) const {
  std::vector<CostRow> rows;
  rows.reserve(credits_.size());
  for (const Credit& credit : credits_) {
    const Post& post = *credit.post;
    if (!post.IsLive(now)) continue;
    rows.push_back({
        .row = credit.row,
        .worker = post.document.worker,
        .tick_share = post.tick_ms > 0 ? static_cast<float>(credit.row->tick_ms / post.tick_ms) : 0,
    });
  }
  return rows;
}

}  // namespace tessera::telemetry
