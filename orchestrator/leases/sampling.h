// Takes the samples that the history keeps.
#pragma once

#include "common/time.h"

namespace tessera::orchestrator {

class Core;

// Call it once in each History::kPeriod.
void SampleHistory(Core& core, Instant now);

}  // namespace tessera::orchestrator
