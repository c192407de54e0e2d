// Gives a client's core arbitrary messages, while it sends commands and resumes.
#include <cstdlib>

#include "tessera/client/core.h"
#include "tessera/client/protocol.h"
#include "tests/fuzz/fuzzers.h"

namespace tessera::fuzz {

void FuzzClient(std::string_view input) {
  client::Core core("ines");
  for (client::ByteReader reader(input); reader.remaining() > 0;) {
    if (core.state() == client::Core::State::kDisconnected) core.OnOpened();
    core.OnMessage(reader.String());
    for (const client::TypeSchema& command : core.schema().commands) {
      core.Send(command.name);
      if (!command.fields.empty()) core.Send(command.name, {{command.fields[0].name, 1}});
    }
    const client::Record owned = core.owner_fields();
    for (const client::FieldSchema& field : owned.schema()) {
      if (!owned.Find(field.name)) std::abort();
    }
    for (const std::string& message : core.TakeOutgoing()) {
      if (message[0] != Raw(client::ClientMessage::kHello) &&
          message.size() > client::kMaxClientMessageBytes) {
        std::abort();
      }
    }
    if (core.unsettled() > kMaxUnsettledCommands) std::abort();
  }
}

}  // namespace tessera::fuzz
