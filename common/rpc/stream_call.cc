#include "common/rpc/stream_call.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/rpc/limits.h"

namespace tessera::rpc {

using google::protobuf::Message;
using Codec = grpc::SerializationTraits<Message>;

namespace {

// With its framing, so that even empty messages fill a queue.
std::size_t WireBytes(const grpc::ByteBuffer& message) { return message.Length() + 5; }

std::string MethodIn(const google::protobuf::FileDescriptor& file, const Message& request) {
  for (int i = 0; i < file.service_count(); ++i) {
    const google::protobuf::ServiceDescriptor& service = *file.service(i);
    for (int j = 0; j < service.method_count(); ++j) {
      if (service.method(j)->input_type() == request.GetDescriptor()) {
        return absl::StrCat("/", service.full_name(), "/", service.method(j)->name());
      }
    }
  }
  return "";
}

}  // namespace

std::string MethodTaking(const Message& request) {
  const google::protobuf::FileDescriptor& own = *request.GetDescriptor()->file();
  // The admin API's messages are in several files.
  const auto* admin = own.pool()->FindFileByName("tessera/v1/admin.proto");
  return MethodIn(own.service_count() == 0 && admin != nullptr ? *admin : own, request);
}

Outbox::Outbox(std::size_t max_queued_bytes, std::function<void()> wake)
    : max_queued_bytes_(max_queued_bytes), wake_(std::move(wake)) {}

void Outbox::Send(const Message& message) {
  grpc::ByteBuffer bytes;
  bool owned = false;
  if (message.ByteSizeLong() > kMaxMessageBytes ||
      !Codec::Serialize(message, &bytes, &owned).ok()) {
    Break(absl::ResourceExhaustedError("a message is larger than 1 GiB"));
    return;
  }
  const std::lock_guard lock(mutex_);
  if (!IsOpen()) return;
  if (queued_bytes_ > max_queued_bytes_) {
    BreakLocked(absl::ResourceExhaustedError(
        absl::StrCat("the peer is more than ", max_queued_bytes_, " bytes behind")));
    return;
  }
  has_sent_ = true;
  queued_bytes_ += WireBytes(bytes);
  queue_.emplace_back().Swap(&bytes);
  if (queue_.size() == 1) wake_();
}

void Outbox::Close(const absl::Status& status) {
  const std::lock_guard lock(mutex_);
  if (!IsOpen()) return;
  closed_ = status;
  wake_();
}

void Outbox::Cancel() { Break(absl::CancelledError("the stream was abandoned")); }

void Outbox::Break(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  BreakLocked(reason);
}

void Outbox::BreakLocked(const absl::Status& reason) {
  if (!wake_ || !broken_.ok()) return;
  broken_ = reason;
  queue_.clear();
  queued_bytes_ = 0;
  wake_();
}

void Outbox::Detach() {
  const std::lock_guard lock(mutex_);
  wake_ = nullptr;
  queue_.clear();
  queued_bytes_ = 0;
}

bool Outbox::Take(grpc::ByteBuffer& message) {
  const std::lock_guard lock(mutex_);
  if (queue_.empty()) return false;
  message.Swap(&queue_.front());
  queue_.pop_front();
  queued_bytes_ -= WireBytes(message);
  return true;
}

std::size_t Outbox::queued_bytes() const {
  const std::lock_guard lock(mutex_);
  return queued_bytes_;
}

bool Outbox::has_sent() const {
  const std::lock_guard lock(mutex_);
  return has_sent_;
}

std::optional<absl::Status> Outbox::closed() const {
  const std::lock_guard lock(mutex_);
  return queue_.empty() && broken_.ok() ? closed_ : std::nullopt;
}

absl::Status Outbox::broken() const {
  const std::lock_guard lock(mutex_);
  return broken_;
}

StreamCall::~StreamCall() { StopWriting(); }

const std::shared_ptr<Outbox>& StreamCall::MakeOutbox(std::size_t max_queued_bytes) {
  outbox_ = std::make_shared<Outbox>(max_queued_bytes, [&loop = loop_, weak = weak_from_this()] {
    loop.Post([weak] {
      if (const auto call = weak.lock()) call->Flush();
    });
  });
  return outbox_;
}

void* StreamCall::Tag(std::function<void(bool)> on_done) {
  return loop_.Tag(
      [self = shared_from_this(), on_done = std::move(on_done)](bool ok) { on_done(ok); });
}

void StreamCall::StopWriting() {
  stopped_ = true;
  if (outbox_) outbox_->Detach();
}

void StreamCall::ReadAll(const UntypedHandlers& handlers) {
  Read(incoming_, Tag([this, &handlers](bool ok) {
         if (!ok) return OnReadsEnded();
         Deliver(handlers);
         ReadAll(handlers);
       }));
}

void StreamCall::Deliver(const UntypedHandlers& handlers) {
  if (!outbox_->broken().ok()) return;
  const std::unique_ptr<Message> message(handlers.prototype->New());
  if (Codec::Deserialize(&incoming_, message.get()).ok()) {
    handlers.on_message(*message);
  } else {
    outbox_->Break(absl::DataLossError("the peer sent a malformed " + message->GetTypeName()));
  }
}

void StreamCall::Flush() {
  if (stopped_) return;
  if (!outbox_->broken().ok()) {
    StopWriting();
    CancelCall();
    return;
  }
  if (writing_) return;
  if (grpc::ByteBuffer message; outbox_->Take(message)) {
    writing_ = true;
    Write(message, Tag([this](bool ok) {
            // A write fails only when the call is over, which the reading side reports.
            if (!ok) return StopWriting();
            writing_ = false;
            Flush();
          }));
  } else if (const std::optional<absl::Status> status = outbox_->closed()) {
    writing_ = true;
    EndWrites(*status);
  }
}

}  // namespace tessera::rpc
