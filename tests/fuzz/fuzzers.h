// Entry points that give arbitrary bytes to a decoder, and abort if it misbehaves.
#pragma once

#include <string_view>

namespace tessera::fuzz {

// The input is view sections, each after its length as a varint.
void FuzzView(std::string_view input);
// The same, of a gateway's messages to a client.
void FuzzClient(std::string_view input);
// The same, of a client's messages to a gateway.
void FuzzGateway(std::string_view input);

}  // namespace tessera::fuzz
