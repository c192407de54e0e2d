// Describes to gateways and clients what a game shows.
#pragma once

#include <cstddef>

#include "tessera/game.h"
#include "tessera/v1/schema.pb.h"

namespace tessera::worker {

// Null if the kind is not replicated.
const internal::ReplicaDeclaration* ReplicaOf(const Game::Declarations& game, std::size_t kind);

void DescribeRecord(const internal::RecordDeclaration& fields,
                    google::protobuf::RepeatedPtrField<v1::FieldSchema>& described);

// How far from a carrier of this kind its riders can be. Zero if it has no deck.
double ReachOf(const internal::KindDeclaration& kind);

// `setting` is players.region_size, where 0 leaves it to the game's view radii. It is never so
// small that one of them would be cut short.
double RegionSizeOf(const Game::Declarations& game, double setting);

// Adds every kind, replicated or not, and every event, in the order of their declaration.
void DescribeKindsAndEvents(const Game::Declarations& game, v1::Schema& schema);

}  // namespace tessera::worker
