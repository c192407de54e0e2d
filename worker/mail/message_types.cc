#include "worker/mail/message_types.h"

#include <algorithm>

#include "common/log.h"

namespace tessera::worker {

MessageTypes::MessageTypes(std::span<const internal::MessageDeclaration> messages) {
  for (const internal::MessageDeclaration& message : messages) by_name_[message.name] = &message;
}

const internal::MessageDeclaration* MessageTypes::Of(const v1::Letter& letter) {
  if (latest_ == nullptr || latest_->name != letter.type()) {
    const auto found = by_name_.find(letter.type());
    latest_ = found == by_name_.end() ? nullptr : found->second;
  }
  const bool named = latest_ != nullptr;
  if (named && latest_->body_size == letter.body().size()) return latest_;
  if (logged_.insert(letter.type()).second) {
    log::Warning("messages that this game cannot read are left waiting",
                 {{"type", letter.type()},
                  {"body_bytes", letter.body().size()},
                  {"cause", named ? "the body's size has changed"
                                  : "the game has no message of this name"}});
  }
  return nullptr;
}

const internal::Handler* FindHandler(const std::vector<internal::Handler>& handlers,
                                     std::size_t kind) {
  const auto found = std::ranges::find(handlers, kind, &internal::Handler::kind);
  return found == handlers.end() ? nullptr : &*found;
}

}  // namespace tessera::worker
