// The shape of a telemetry document, as a tree that the parser walks beside the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <tuple>

#include "orchestrator/telemetry/document.h"
#include "orchestrator/telemetry/sketch.h"

namespace tessera::telemetry::schema {

struct Ownership {
  bool owned = true;
};

// The document so far, and the row of each kind that is being read.
using Draft =
    std::tuple<Document, ContainerRow, Ownership, SeamRow, HoldRow, CohesionRow, PortalLinkRow,
               CrowdRow, CrowdPoint, Interest, Sketch, CarriedRow, EntityRow>;

// A string or a number. A boolean is 0 or 1.
struct Scalar {
  std::string_view text;
  double number = 0;
};

enum class Type : std::uint8_t { kString, kNumber, kBoolean, kObject, kList, kTuple };

struct Node {
  // Where the parent is an object.
  std::string_view key;
  Type type = Type::kString;

  // A number may also be null, which is how senders write NaN. It then counts as absent.
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();

  // An object's known keys (at most 32), a list's one element, or a tuple's known elements.
  std::span<const Node> children;
  std::size_t least_elements = 0;

  // Null for what is only checked.
  void (*store)(Draft&, const Scalar&) = nullptr;
  // Called at the end of an object or an array.
  void (*finish)(Draft&) = nullptr;
};

// The document. Its first child is `worker`.
const Node& Root();

// The same document, as far as a Sketch needs it. It checks little, since Root has been passed.
const Node& SketchRoot();

}  // namespace tessera::telemetry::schema
