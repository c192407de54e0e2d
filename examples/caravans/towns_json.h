// The text of towns.json, which the build compiles in.
#pragma once

#include <string_view>

namespace caravans {

std::string_view TownsJson();

}  // namespace caravans
