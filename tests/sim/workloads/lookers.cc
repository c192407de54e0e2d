#include "tests/sim/workloads/lookers.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tests/sim/checked_cluster.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr double kSide = 30;
constexpr double kSight = 4;
constexpr int kPosts = 30;
constexpr int kLookers = 12;
constexpr std::uint64_t kMostTicksLate = 5;
constexpr const char* kChecker = "ghosts";

constexpr std::string_view kWorld = R"(
[world]
name = "simulated"
tick_hz = 20
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 10]
cells = [3, 1, 3]
[[container]]
id = "yard"
center = [15, 0, 10]
size = [5, 5, 5]
yaw = 30
[saves]
event_minutes = 0.05
[mesh]
hang_timeout_seconds = 4
prepare_timeout_seconds = 5
)";

// Posts sleep and wake but never move, so what is near them does not depend on how late a ghost is.
struct Post {
  int number = 0;
};

struct Looker {
  Tick moved_in{};
};

Vec3 Anywhere(Random& random) { return {random.Uniform(0, kSide), 0, random.Uniform(0, kSide)}; }

// What faults excuse, but a calm mesh does not.
struct Mistake {
  Duration time = -1h;
  std::string what;
};

class RightOnceCalm final : public Witness {
 public:
  RightOnceCalm(CheckedCluster& cluster, const Mistake& latest)
      : cluster_(cluster), latest_(latest) {}

  void OnCalm() override {
    if (cluster_.timeline().now() - latest_.time < 500ms) cluster_.Fail(kChecker, latest_.what);
  }

 private:
  CheckedCluster& cluster_;
  const Mistake& latest_;
};

class LookerWorkload final : public Workload {
 public:
  explicit LookerWorkload(Random& random) : step_(random.Uniform(0.2, 3)) {
    for (int number = 0; number < kPosts; ++number) posts_.push_back(Anywhere(random));
  }

  std::string WorldFile() const override { return std::string(kWorld); }
  Duration LongestStandstill() const override { return Duration::max(); }

  std::vector<std::unique_ptr<Witness>> MakeCheckers(CheckedCluster& cluster) const override {
    std::vector<std::unique_ptr<Witness>> checkers;
    checkers.push_back(std::make_unique<RightOnceCalm>(cluster, latest_));
    return checkers;
  }

  Game MakeGame(CheckedCluster& cluster, WorkerProcess& /*worker*/) const override {
    Game game;
    game.AllowSplitting();
    const Kinds kinds{game.AddKind<Post>("post"),
                      game.AddKind<Looker>("looker", {.wakes_sleepers = true})};
    game.OnSeed([this, &cluster, kinds](Seeder& seeder) {
      const auto note = [&](std::optional<EntityId> id) {
        if (id) cluster.Tell(&Witness::OnSpawn, *id);
      };
      for (int post = 0; post < kPosts; ++post)
        note(seeder.Spawn(kinds.post, posts_[post], {post}));
      for (int made = 0; made < kLookers; ++made) note(seeder.Spawn(kinds.looker, posts_[made]));
    });
    game.OnTick([this, &cluster, kinds](Container& container) {
      for (const auto post : container.Entities(kinds.post)) {
        container.Sleep(post.id, {.visitor_within = 1});
      }
      for (auto [id, position, looker] : container.Entities(kinds.looker)) {
        Look(cluster, container, kinds, position);
        Random random = container.RandomFor(id);
        position.x = std::clamp(position.x + random.Uniform(-step_, step_), 0.0, kSide);
        position.z = std::clamp(position.z + random.Uniform(-step_, step_), 0.0, kSide);
        looker.moved_in = container.tick();
      }
    });
    return game;
  }

 private:
  struct Kinds {
    Kind<Post> post;
    Kind<Looker> looker;
  };

  void Look(CheckedCluster& cluster, const Container& container, const Kinds& kinds,
            const Vec3& from) const {
    std::vector<EntityId> seen;
    container.ForEachNear(kinds.post, from, kSight, [&](const Neighbour<Post>& post) {
      seen.push_back(post.id);
      if (post.position != posts_.at(post.state.number)) cluster.Fail(kChecker, "a post moved");
    });
    const auto near = std::ranges::count_if(
        posts_, [&](const Vec3& post) { return LengthSquared(post - from) <= kSight * kSight; });
    if (std::ssize(seen) != near) {
      latest_ = {cluster.timeline().now(), absl::StrCat(seen.size(), " posts seen of ", near)};
    }
    container.ForEachNear(kinds.looker, from, kSide, [&](const Neighbour<Looker>& other) {
      seen.push_back(other.id);
      if (Raw(other.state.moved_in) + kMostTicksLate >= Raw(container.tick())) return;
      latest_ = {cluster.timeline().now(), absl::StrCat("entity ", Raw(other.id), " is stale")};
    });
    std::ranges::sort(seen);
    if (const auto twice = std::ranges::adjacent_find(seen); twice != seen.end()) {
      cluster.Fail(kChecker, absl::StrCat("entity ", Raw(*twice), " was seen twice"));
    }
  }

  const double step_;
  std::vector<Vec3> posts_;
  mutable Mistake latest_;
};

}  // namespace

std::shared_ptr<const Workload> ChooseLookers(Random& random) {
  return std::make_shared<LookerWorkload>(random);
}

}  // namespace tessera::sim
