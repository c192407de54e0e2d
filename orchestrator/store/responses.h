// Puts the store's results into the form in which workers receive them.
#pragma once

#include <utility>

#include "common/status.h"
#include "tessera/v1/saves.pb.h"

namespace tessera::store {

inline v1::Failure FailureOf(const absl::Status& status) {
  v1::Failure failure;
  failure.set_cause(MessageOf(status));
  failure.set_fenced(absl::IsFailedPrecondition(status));
  return failure;
}

inline v1::PersistResponse ResponseOf(absl::StatusOr<v1::SaveResponse> result) {
  v1::PersistResponse response;
  if (result.ok()) {
    *response.mutable_saved() = *std::move(result);
  } else {
    *response.mutable_save_failed() = FailureOf(result.status());
  }
  return response;
}

inline v1::PersistResponse ResponseOf(absl::StatusOr<v1::LoadResponse> result) {
  v1::PersistResponse response;
  if (result.ok()) {
    *response.mutable_loaded() = *std::move(result);
  } else {
    *response.mutable_load_failed() = FailureOf(result.status());
  }
  return response;
}

}  // namespace tessera::store
