// The fixture for tests of real processes: a small, brisk world, and every log if the test fails.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <iostream>
#include <string>

#include "tests/e2e/harness/mesh.h"
#include "tests/e2e/harness/must.h"

namespace tessera::e2e {

class MeshTest : public testing::Test, protected Mesh {
 protected:
  static constexpr std::size_t kTravellers = 2000;

  MeshTest() {
    Set("game.travellers", std::to_string(kTravellers));
    Set("saves.flush_seconds", "0.2");
    // A busy test machine must not be taken for a dead worker. A killed one is still found at once.
    Set("mesh.worker_timeout_seconds", "20");
  }

  void TearDown() override {
    if (HasFailure()) std::cerr << sandbox().Transcripts();
  }
};

}  // namespace tessera::e2e
