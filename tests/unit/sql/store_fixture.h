// What this folder's tests share: checks of statuses, and a few small reads and writes.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include "common/status.h"
#include "orchestrator/store/sql/open.h"
#include "tests/unit/sql/test_stores.h"

namespace tessera::store {

MATCHER(IsOk, "") { return arg.ok(); }

MATCHER_P2(FailsWith, code, text, "") {
  return arg.code() == code && MessageOf(arg).find(text) != std::string::npos;
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

template <typename Condition>
bool Eventually(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

inline absl::Status InsertBlob(Database& database, std::int64_t id, std::string_view data = "x") {
  return database.Execute("INSERT INTO blobs VALUES ($1, $2)", {id, Bytes{data}});
}

inline absl::Status WriteBlob(Database& database, std::int64_t id, std::string_view data = "x") {
  return database.Write([&] { return InsertBlob(database, id, data); });
}

inline absl::Status WriteSql(Database& database, const char* sql) {
  return database.Write([&] { return database.Execute(sql); });
}

inline std::int64_t ReadInteger(Database& database, const char* sql) {
  std::int64_t value = 0;
  EXPECT_THAT(database.Read([&] { return database.Query(sql, {}, KeepInteger{value}); }), IsOk());
  return value;
}

inline std::int64_t CountBlobs(Database& database) {
  return ReadInteger(database, "SELECT COUNT(*) FROM blobs");
}

// A new store on each engine.
class StoreFixture : public testing::TestWithParam<Engine> {
 protected:
  const std::string url_ = NewStoreUrl(GetParam());
  std::unique_ptr<Database> writer_ = Must(OpenWriter(url_));
};

}  // namespace tessera::store
