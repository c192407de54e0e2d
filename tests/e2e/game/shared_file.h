// A file that processes share as memory.
#pragma once

#include <cstddef>
#include <string>

namespace tessera::e2e {

class SharedFile {
 public:
  // Makes the file, full of zeros, if need be. Throws on failure.
  SharedFile(const std::string& path, std::size_t bytes);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  void* memory() const { return memory_; }

 private:
  std::size_t bytes_;
  void* memory_;
};

}  // namespace tessera::e2e
