// The location, and the tree of visited places.
#include <algorithm>

#include "tessera/roleplay.h"

namespace tessera::roleplay {
namespace {

auto Named(auto& places, const std::string& name) {
  return std::find_if(places.begin(), places.end(),
                      [&](const v1::Place& place) { return place.name() == name; });
}

// Counts a visit to each place but the first `unvisited`.
bool AddPath(Record& record, const Path& path, std::size_t unvisited) {
  if (path.size() > kMaxPathLength) return false;
  auto* places = record.mutable_visited();
  for (std::size_t depth = 0; depth < path.size(); ++depth) {
    const auto found = Named(*places, path[depth]);
    v1::Place& place = found == places->end() ? *places->Add() : *found;
    place.set_name(path[depth]);
    if (depth >= unvisited) place.set_visits(place.visits() + 1);
    places = place.mutable_places();
  }
  return true;
}

}  // namespace

bool GoTo(Record& record, const Path& path) {
  const Path from(record.location().path().begin(), record.location().path().end());
  if (from == path) return true;
  const std::size_t shared = std::ranges::mismatch(path, from).in1 - path.begin();
  if (!AddPath(record, path, shared)) return false;
  record.clear_location();
  record.mutable_location()->mutable_path()->Assign(path.begin(), path.end());
  return true;
}

bool LearnOf(Record& record, const Path& path) { return AddPath(record, path, path.size()); }

const v1::Place* FindPlace(const Record& record, const Path& path) {
  const v1::Place* place = nullptr;
  for (const std::string& name : path) {
    const auto& places = place == nullptr ? record.visited() : place->places();
    const auto found = Named(places, name);
    if (found == places.end()) return nullptr;
    place = &*found;
  }
  return place;
}

bool HasVisited(const Record& record, const Path& path) {
  const v1::Place* place = FindPlace(record, path);
  return place != nullptr && place->visits() > 0;
}

}  // namespace tessera::roleplay
