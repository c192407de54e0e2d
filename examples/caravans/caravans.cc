#include "examples/caravans/caravans.h"

#include <memory>

#include "examples/caravans/cellar.h"
#include "examples/caravans/ferries.h"
#include "examples/caravans/festival.h"
#include "examples/caravans/parties.h"
#include "examples/caravans/players.h"
#include "examples/caravans/roads.h"
#include "examples/caravans/trade.h"
#include "examples/caravans/upgrade.h"

namespace caravans {
namespace {

using tessera::Container;

constexpr int kDefaultTravellers = 20'000;
constexpr int kMaxTravellers = 5'000'000;

// It holds only handles and the map. All that changes is in entities, and so is saved.
class Caravans {
 public:
  explicit Caravans(tessera::Game& game)
      : population_(game.AddSetting<int>("travellers", kDefaultTravellers, {0, kMaxTravellers})),
        avoidance_(game.AddSetting<bool>("avoidance", true)),
        travellers_(AddTravellers(game, avoidance_)),
        ferries_(game, atlas_, travellers_),
        trade_(game, travellers_, population_),
        cellar_(game, atlas_, travellers_),
        festival_(game, atlas_, travellers_),
        upgrade_(game, travellers_, trade_.markets(), [this](Container& any) { Furnish(any); }),
        players_(game, atlas_, trade_) {}

  void Seed(tessera::Seeder& seeder) const {
    tessera::Random random(1);
    const int in_parties = SeedParties(atlas_, travellers_, *population_, seeder);
    for (int made = in_parties; made < *population_; ++made) {
      const auto [position, traveller] = DrawWayfarer(atlas_, random);
      seeder.Spawn(travellers_, position, traveller);
    }
    trade_.Seed(seeder);
    Furnish(seeder);
  }

  void Create(Container& container) const {
    if (Cellar::Is(container)) cellar_.Fill(container);
  }

  void Tick(Container& container) const {
    if (container.is_placeless()) return upgrade_.Tick(container);
    trade_.Tick(container);
    if (container.carrier()) return ferries_.TickDeck(container);
    if (Cellar::Is(container)) return cellar_.TickInside(container);
    Walk(container);
    festival_.Tick(container);
    ferries_.Tick(container);
    cellar_.TickHatches(container);
    players_.Tick(container);
  }

 private:
  template <typename Spawner>
  void Furnish(Spawner& spawner) const {
    ferries_.Launch(spawner);
    cellar_.BuildHatch(spawner);
  }

  // The only loop that visits every traveller in every tick. Whatever is rare waits for its course
  // to run out, or starts from the ferry, hatch or container that it concerns.
  void Walk(Container& ground) const {
    const double dt = ground.dt();
    const bool avoidance = *avoidance_;
    for (const tessera::Entity<Traveller> entity : ground.Entities(travellers_)) {
      Traveller& traveller = entity.state;
      if (traveller.seconds_on_course <= 0) Think(ground, entity);
      if (avoidance && traveller.party == kNoParty) GiveWay(ground, travellers_, entity);
      entity.position.x += traveller.velocity_x * dt;
      entity.position.z += traveller.velocity_z * dt;
      traveller.seconds_on_course -= static_cast<float>(dt);
    }
  }

  void Think(Container& ground, tessera::Entity<Traveller> entity) const {
    if (entity.state.at_festival) return festival_.Revel(ground, entity);
    SetCourse(atlas_, ground, entity);
  }

  Atlas atlas_;
  tessera::Setting<int> population_;
  tessera::Setting<bool> avoidance_;
  tessera::Kind<Traveller> travellers_;
  Ferries ferries_;
  Trade trade_;
  Cellar cellar_;
  Festival festival_;
  Upgrade upgrade_;
  Players players_;
};

}  // namespace

void AddTo(tessera::Game& game) {
  const auto caravans = std::make_shared<const Caravans>(game);
  game.AllowSplitting();
  game.OnSeed([=](tessera::Seeder& seeder) { caravans->Seed(seeder); });
  game.OnCreate([=](Container& container) { caravans->Create(container); });
  game.OnTick([=](Container& container) { caravans->Tick(container); });
}

}  // namespace caravans
