#include "tests/e2e/harness/http.h"

#include <curl/curl.h>

#include <memory>
#include <stdexcept>

#include "absl/strings/str_split.h"
#include "tests/e2e/harness/must.h"

namespace tessera::e2e {
namespace {

std::size_t Collect(char* data, std::size_t size, std::size_t count, void* body) {
  static_cast<std::string*>(body)->append(data, size * count);
  return size * count;
}

HttpReply Send(const std::string& url, const std::string* body, const std::string& token) {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  HttpReply reply;
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT_MS, static_cast<long>(ToMilliseconds(kPatience)));
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, Collect);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &reply.body);
  if (!token.empty()) {
    curl_easy_setopt(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl.get(), CURLOPT_XOAUTH2_BEARER, token.c_str());
  }
  if (body != nullptr) {
    curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDSIZE, static_cast<long>(body->size()));
    curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDS, body->data());
  }
  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK) {
    throw std::runtime_error(url + ": " + curl_easy_strerror(code));
  }
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  const char* redirect = nullptr;
  curl_easy_getinfo(curl.get(), CURLINFO_REDIRECT_URL, &redirect);
  if (redirect != nullptr) reply.redirect = redirect;
  return reply;
}

}  // namespace

HttpReply Get(const std::string& address, const std::string& path, const std::string& token) {
  return Send("http://" + address + path, nullptr, token);
}

HttpReply Post(const std::string& address, const std::string& path, const std::string& body,
               const std::string& token) {
  return Send("http://" + address + path, &body, token);
}

Metrics Scrape(const std::string& address) {
  const std::vector<std::string> lines =
      absl::StrSplit(Get(address, "/metrics").body, '\n', absl::SkipEmpty());
  Metrics metrics;
  for (const std::string& line : lines) {
    if (line.starts_with('#')) continue;
    const std::size_t space = line.rfind(' ');
    metrics[line.substr(0, space)] = std::stod(line.substr(space + 1));
  }
  return metrics;
}

}  // namespace tessera::e2e
