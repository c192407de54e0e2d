// Messages between entities, and the placeless entities that they reach by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "tessera/ids.h"
#include "tessera/kind.h"
#include "tessera/random.h"

namespace tessera {

inline constexpr std::size_t kMaxMessageBytes = std::size_t{16} * 1024;
// What one entity can have sent and not yet had answered. Beyond either, sends are refused.
inline constexpr std::size_t kMaxOutboxMessages = 16'384;
inline constexpr std::size_t kMaxOutboxBytes = std::size_t{1024} * 1024;
// What all the mailboxes in one container, and on one worker, can hold before sends are refused.
inline constexpr std::size_t kMaxContainerMailBytes = std::size_t{64} * 1024 * 1024;
inline constexpr std::size_t kMaxWorkerMailBytes = std::size_t{256} * 1024 * 1024;
inline constexpr std::size_t kMaxPlacelessNameBytes = 256;

// Like an entity's state, it is copied byte for byte, so it must hold no pointers.
template <typename Body>
concept MessageBody = std::is_trivially_copyable_v<Body> && sizeof(Body) <= kMaxMessageBytes;

struct MessageOptions {
  // A plain message is handled in the next tick, and a crash can lose it. A durable one waits for
  // the sender's next save, and is handled exactly once whatever crashes: use it to move value.
  bool durable = false;
};

// A handle from Game::AddMessage, good only with that game. Copy it freely.
template <MessageBody Body>
class MessageType {
 private:
  friend class Container;
  friend class Game;

  explicit MessageType(std::size_t index) : index_(index) {}

  std::size_t index_;
};

// Tells one sender's messages apart. A later one is greater.
enum class MessageId : std::uint64_t {};

// It can be kept in an entity's state, to reply to later.
template <MessageBody Body>
struct Message {
  EntityId from{};
  EntityId to{};
  MessageId id{};
  // For a reply: what Send returned for the message that it answers.
  std::optional<MessageId> in_reply_to;
  Body body;
};

enum class MessageFailure : std::uint8_t {
  // The recipient has been despawned, or never was.
  kGone,
  // The recipient's kind has no handler for this message, or it is a character that has yet to
  // log in for the first time.
  kNotHandled,
  // A plain message had no answer in its lifetime. Unlike the others, it may have been handled.
  kUnreachable,
};

template <MessageBody Body>
struct Undelivered {
  EntityId to{};
  MessageId id{};
  MessageFailure cause = MessageFailure::kGone;
  // The sender's state no longer counts, so pass on any value in the body with another message.
  bool sender_despawned = false;
  Body body;
};

// Where a message goes: an EntityId, or what Placeless::Named returns.
class Addressee {
 public:
  Addressee(EntityId id) : id_(id) {}  // NOLINT(google-explicit-constructor)

  EntityId id() const { return id_; }
  // Of an addressee by name.
  const std::string& name() const { return name_; }
  // For the runtime.
  std::optional<std::size_t> kind() const { return kind_; }

 protected:
  Addressee(EntityId id, std::size_t kind, std::string_view name)
      : id_(id), kind_(kind), name_(name) {}

 private:
  EntityId id_;
  std::optional<std::size_t> kind_;
  std::string name_;
};

template <EntityState State>
class NamedAddressee : public Addressee {
 private:
  template <EntityState>
  friend class Placeless;

  NamedAddressee(EntityId id, std::size_t kind, std::string_view name)
      : Addressee(id, kind, name) {}
};

namespace internal {

// No minted id has it.
inline constexpr std::uint64_t kPlacelessBit = std::uint64_t{1} << 47;

// Saved ids depend on this, so it must never change.
constexpr Random HashName(Random hash, std::string_view name) {
  for (const char letter : name) hash = hash.Fork(static_cast<unsigned char>(letter));
  return hash.Fork(name.size());
}

}  // namespace internal

// A handle from Game::AddPlaceless. It serves wherever a Kind does, except to spawn at a position.
template <EntityState State>
class Placeless : public Kind<State> {
 public:
  // A name is any 1 to kMaxPlacelessNameBytes bytes. The id follows from the kind's name and this
  // one, so it is the same in every world.
  NamedAddressee<State> Named(std::string_view name) const {
    const EntityId id{internal::HashName(hash_, name).Bits() | internal::kPlacelessBit};
    return {id, this->index_, name};
  }

 private:
  friend class Game;

  Placeless(Kind<State> kind, std::string_view name)
      : Kind<State>(kind), hash_(internal::HashName(Random(0), name)) {}

  Random hash_;
};

}  // namespace tessera
