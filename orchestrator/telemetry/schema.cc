#include "orchestrator/telemetry/schema.h"

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tessera::telemetry::schema {
namespace {

// Far beyond any real reading, yet small enough that no sum of a document's floats overflows.
constexpr double kLargestMeasure = 1e18;
constexpr double kLargestCount = std::numeric_limits<std::uint32_t>::max();

void Assign(std::string& field, const Scalar& value) { field = value.text; }

void Assign(std::vector<std::string>& field, const Scalar& value) {
  if (!value.text.empty()) field.emplace_back(value.text);
}

void Assign(std::optional<float>& field, const Scalar& value) {
  field = static_cast<float>(value.number);
}

template <typename Arithmetic>
void Assign(Arithmetic& field, const Scalar& value) {
  field = static_cast<Arithmetic>(value.number);
}

template <typename Row, typename Field>
Field& FieldOf(Draft& draft, Field Row::* member) {
  return std::get<Row>(draft).*member;
}

template <auto kMember>
void Into(Draft& draft, const Scalar& value) {
  Assign(FieldOf(draft, kMember), value);
}

template <typename Row>
Row Take(Draft& draft) {
  return std::exchange(std::get<Row>(draft), Row{});
}

void FinishContainer(Draft& draft) {
  auto& row = std::get<ContainerRow>(draft);
  if (Take<Ownership>(draft).owned && !row.id.empty()) {
    std::get<Document>(draft).containers.push_back(std::move(row));
  }
  row = ContainerRow{};
}

void FinishSeam(Draft& draft) {
  auto row = Take<SeamRow>(draft);
  if (row.from.empty() || row.to.empty() || row.per_second <= 0) return;
  std::get<Document>(draft).seams.push_back(std::move(row));
}

void FinishHold(Draft& draft) {
  auto row = Take<HoldRow>(draft);
  if (row.container.empty() || row.seconds <= 0) return;
  std::get<Document>(draft).holds.push_back(std::move(row));
}

void FinishCohesion(Draft& draft) {
  auto row = Take<CohesionRow>(draft);
  if (row.group != 0) std::get<Document>(draft).cohesion.push_back(std::move(row));
}

void FinishPortalLink(Draft& draft) {
  auto row = Take<PortalLinkRow>(draft);
  if (!row.id.empty()) std::get<Document>(draft).portal_links.push_back(std::move(row));
}

// The bond is a point's last element.
void FinishCrowdPoint(Draft& draft, const Scalar& bond) {
  auto point = Take<CrowdPoint>(draft);
  if (bond.number == 1) point.bond = CrowdPoint::Bond::kGroup;
  if (bond.number == 2) point.bond = CrowdPoint::Bond::kCarrier;
  std::vector<CrowdPoint>& points = std::get<CrowdRow>(draft).points;
  if (points.size() < kMaxCrowdPoints) points.push_back(point);
}

void FinishCrowd(Draft& draft) {
  auto row = Take<CrowdRow>(draft);
  if (!row.container.empty()) std::get<Document>(draft).crowds.push_back(std::move(row));
}

void FinishGateway(Draft& draft) { ++std::get<Interest>(draft).gateways; }

void FinishInterest(Draft& draft) { std::get<Document>(draft).interest = Take<Interest>(draft); }

void NoteCarried(Draft& draft) { std::get<Document>(draft).has_carried = true; }

template <auto kMember, std::size_t kIndex>
void IntoPart(Draft& draft, const Scalar& value) {
  FieldOf(draft, kMember)[kIndex] = value.number;
}

template <auto kList, typename Row>
void FinishSketchRow(Draft& draft) {
  FieldOf(draft, kList).push_back(Take<Row>(draft));
}

void FinishSlot(Draft& draft) {
  std::get<Sketch>(draft).containers.push_back(Take<ContainerRow>(draft).id);
}

void NoteEntityList(Draft& draft) { std::get<Sketch>(draft).lists_entities = true; }

using Store = decltype(Node::store);
using Finish = decltype(Node::finish);

constexpr Node String(std::string_view key, Store store = nullptr) {
  return {.key = key, .type = Type::kString, .store = store};
}

constexpr Node Boolean(std::string_view key, Store store = nullptr) {
  return {.key = key, .type = Type::kBoolean, .store = store};
}

constexpr Node Number(std::string_view key, Store store = nullptr) {
  return {.key = key, .type = Type::kNumber, .store = store};
}

constexpr Node Count(std::string_view key, Store store = nullptr) {
  return {.key = key, .type = Type::kNumber, .least = 0, .most = kLargestCount, .store = store};
}

constexpr Node Measure(std::string_view key, Store store = nullptr) {
  return {.key = key, .type = Type::kNumber, .least = 0, .most = kLargestMeasure, .store = store};
}

constexpr Node Object(std::string_view key, std::span<const Node> keys, Finish finish = nullptr) {
  return {.key = key, .type = Type::kObject, .children = keys, .finish = finish};
}

constexpr Node List(std::string_view key, const Node& element, Finish finish = nullptr) {
  return {.key = key, .type = Type::kList, .children = {&element, 1}, .finish = finish};
}

constexpr Node Tuple(std::string_view key, std::span<const Node> elements, std::size_t least,
                     Finish finish = nullptr) {
  return {.key = key,
          .type = Type::kTuple,
          .children = elements,
          .least_elements = least,
          .finish = finish};
}

constexpr std::array kCoordinates = {Number("x"), Number("y"), Number("z"), Number("w")};
constexpr Node Vector(std::string_view key) { return Tuple(key, kCoordinates, 3); }
constexpr Node kCell = Vector("");

// Keys are listed in the order that workers write them, which is the order they are tried in.

constexpr std::array kGatewayKeys = {
    String("id"),      Count("regions"),       Count("foci"),
    Count("entities"), Measure("entriesSent"), Measure("bytesSent"),
};
constexpr Node kGateway = Object("", kGatewayKeys, FinishGateway);

constexpr std::array kInterestKeys = {
    Count("regions", Into<&Interest::regions>),
    Measure("filterMs", Into<&Interest::filter_ms>),
    Boolean("global", Into<&Interest::global>),
    Measure("entriesSent", Into<&Interest::entries_sent>),
    Measure("entriesTotal", Into<&Interest::entries_total>),
    Measure("bytesSent", Into<&Interest::bytes_sent>),
    Measure("bytesUnfiltered", Into<&Interest::bytes_unfiltered>),
    String("warning", Into<&Interest::warning>),
    List("gateways", kGateway),
};

constexpr std::array kHoldKeys = {
    String("id", Into<&HoldRow::container>),
    Number("seconds", Into<&HoldRow::seconds>),
};
constexpr Node kHold = Object("", kHoldKeys, FinishHold);

constexpr Node kCohesionContainer = String("", Into<&CohesionRow::containers>);
constexpr std::array kCohesionKeys = {
    Count("group", Into<&CohesionRow::group>),
    Count("members", Into<&CohesionRow::members>),
    List("in", kCohesionContainer),
};
constexpr Node kCohesion = Object("", kCohesionKeys, FinishCohesion);

constexpr Node kPortalContainer = String("", Into<&PortalLinkRow::containers>);
constexpr std::array kPortalLinkKeys = {
    String("id", Into<&PortalLinkRow::id>),       String("portal", Into<&PortalLinkRow::portal>),
    String("state", Into<&PortalLinkRow::state>), String("wait", Into<&PortalLinkRow::wait>),
    Number("split", Into<&PortalLinkRow::split>), List("in", kPortalContainer),
};
constexpr Node kPortalLink = Object("", kPortalLinkKeys, FinishPortalLink);

constexpr std::array kContainerKeys = {
    String("id", Into<&ContainerRow::id>),
    Number("owned", Into<&Ownership::owned>),
    Count("players", Into<&ContainerRow::players>),
    Count("bots", Into<&ContainerRow::bots>),
    Count("serverDriven", Into<&ContainerRow::server_driven>),
    Count("other", Into<&ContainerRow::other>),
    Count("ghosts", Into<&ContainerRow::ghosts>),
    String("scope", Into<&ContainerRow::scope>),
    String("enclosing", Into<&ContainerRow::enclosing>),
    Measure("cost", Into<&ContainerRow::cost>),
    Measure("tickMs", Into<&ContainerRow::tick_ms>),
    Measure("bytesOut", Into<&ContainerRow::bytes_out>),
    Measure("gatewayBytes", Into<&ContainerRow::gateway_bytes>),
    Measure("tickNs", Into<&ContainerRow::tick_ns>),
};
constexpr Node kContainer = Object("", kContainerKeys, FinishContainer);

constexpr std::array kSeamKeys = {
    String("from", Into<&SeamRow::from>),
    String("to", Into<&SeamRow::to>),
    Measure("perSecond", Into<&SeamRow::per_second>),
};
constexpr Node kSeam = Object("", kSeamKeys, FinishSeam);

constexpr std::array kCrowdPointElements = {
    Number("x", Into<&CrowdPoint::x>),
    Number("y", Into<&CrowdPoint::y>),
    Number("z", Into<&CrowdPoint::z>),
    Count("bond", FinishCrowdPoint),
};
constexpr Node kCrowdPoint = Tuple("", kCrowdPointElements, 4);
constexpr std::array kCrowdKeys = {
    String("id", Into<&CrowdRow::container>),
    List("points", kCrowdPoint),
};
constexpr Node kCrowd = Object("", kCrowdKeys, FinishCrowd);

constexpr std::array kCarriedKeys = {
    String("id"),
    String("carrier"),
    String("enclosing"),
    Count("depth"),
    Boolean("fixed"),
    Boolean("pinned"),
    Boolean("frame"),
    Count("contents"),
    Vector("center"),
    Vector("size"),
    Tuple("rotation", kCoordinates, 4),
    Vector("position"),
    Vector("velocity"),
};
constexpr Node kCarried = Object("", kCarriedKeys, NoteCarried);

constexpr std::array kEntityElements = {
    String("netId"), String("kind"), Number("x"),    Number("y"),
    Number("z"),     Number("yaw"),  Number("slot"), String("name"),
};
constexpr Node kEntity = Tuple("", kEntityElements, 7);

constexpr std::array kDocumentKeys = {
    String("worker", Into<&Document::worker>),
    Count("index"),
    Measure("tick"),
    Boolean("detail"),
    Object("interest", kInterestKeys, FinishInterest),
    Vector("origin"),
    List("loadedCells", kCell),
    List("holds", kHold),
    List("cohesion", kCohesion),
    List("portalLinks", kPortalLink),
    List("containers", kContainer),
    Boolean("containersTruncated", Into<&Document::containers_truncated>),
    List("seams", kSeam),
    List("carried", kCarried),
    Boolean("splittable", Into<&Document::splittable>),
    List("crowds", kCrowd),
    List("entities", kEntity),
    Boolean("entitiesTruncated"),
};
constexpr Node kDocument = Object("", kDocumentKeys);

// The rest is the sketch's.

template <auto kMember>
constexpr std::array kPartsOf = {
    Number("x", IntoPart<kMember, 0>),
    Number("y", IntoPart<kMember, 1>),
    Number("z", IntoPart<kMember, 2>),
};

constexpr std::array kRotationParts = {
    Number("x", IntoPart<&CarriedRow::rotation, 0>),
    Number("y", IntoPart<&CarriedRow::rotation, 1>),
    Number("z", IntoPart<&CarriedRow::rotation, 2>),
    Number("w", IntoPart<&CarriedRow::rotation, 3>),
};

constexpr std::array kSketchedCarriedKeys = {
    String("id", Into<&CarriedRow::id>),
    String("enclosing", Into<&CarriedRow::enclosing>),
    Count("depth", Into<&CarriedRow::depth>),
    Count("contents", Into<&CarriedRow::contents>),
    Tuple("center", kPartsOf<&CarriedRow::center>, 3),
    Tuple("size", kPartsOf<&CarriedRow::size>, 3),
    Tuple("rotation", kRotationParts, 4),
    Tuple("velocity", kPartsOf<&CarriedRow::velocity>, 3),
};
constexpr Node kSketchedCarried =
    Object("", kSketchedCarriedKeys, FinishSketchRow<&Sketch::carried, CarriedRow>);

constexpr std::array kSketchedEntityElements = {
    String("netId", Into<&EntityRow::id>),          String("kind", Into<&EntityRow::kind>),
    Number("x", IntoPart<&EntityRow::position, 0>), Number("y", IntoPart<&EntityRow::position, 1>),
    Number("z", IntoPart<&EntityRow::position, 2>), Number("yaw", Into<&EntityRow::yaw_degrees>),
    Number("slot", Into<&EntityRow::slot>),         String("name", Into<&EntityRow::name>),
};
constexpr Node kSketchedEntity =
    Tuple("", kSketchedEntityElements, 7, FinishSketchRow<&Sketch::entities, EntityRow>);

constexpr std::array kSlotKeys = {String("id", Into<&ContainerRow::id>)};
constexpr Node kSlot = Object("", kSlotKeys, FinishSlot);

constexpr std::array kSketchKeys = {
    String("worker"),
    List("containers", kSlot),
    List("carried", kSketchedCarried),
    List("entities", kSketchedEntity, NoteEntityList),
    Boolean("entitiesTruncated", Into<&Sketch::entities_truncated>),
};
constexpr Node kSketch = Object("", kSketchKeys);

}  // namespace

const Node& Root() { return kDocument; }

const Node& SketchRoot() { return kSketch; }

}  // namespace tessera::telemetry::schema
