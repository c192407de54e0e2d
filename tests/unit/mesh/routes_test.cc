// What a worker tells the orchestrator of the containers that it wants.
#include "worker/core/routes.h"

#include <gtest/gtest.h>

#include "common/geometry/keys.h"

namespace tessera::worker {
namespace {

TEST(RoutesTest, AWantPastTheLimitIsReportedOnceThereIsRoom) {
  const ContainerKey first = KeyOf(ContainerType::kOpenCell, 1);
  const ContainerKey second = KeyOf(ContainerType::kOpenCell, 2);
  Routes routes(/*max_wants=*/1);
  const auto renew = [&](std::initializer_list<ContainerKey> containers) {
    for (const ContainerKey container : containers) routes.Want(container, /*here=*/false);
    routes.Sweep();
    v1::Report report;
    routes.Report(report);
    return report;
  };
  EXPECT_EQ(renew({first, second}).wanted_size(), 1);
  const v1::Report making_room = renew({second});
  EXPECT_EQ(making_room.wanted_size(), 0);
  EXPECT_EQ(making_room.unwanted_size(), 1);
  const v1::Report with_room = renew({second});
  ASSERT_EQ(with_room.wanted_size(), 1);
  EXPECT_EQ(with_room.wanted(0).container(), Raw(second));
}

}  // namespace
}  // namespace tessera::worker
