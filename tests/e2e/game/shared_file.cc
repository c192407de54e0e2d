#include "tests/e2e/game/shared_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>

namespace tessera::e2e {

SharedFile::SharedFile(const std::string& path, std::size_t bytes) : bytes_(bytes) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool sized = ftruncate(file, static_cast<off_t>(bytes)) == 0;
  memory_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (!sized || memory_ == MAP_FAILED) throw std::runtime_error("cannot map " + path);
}

SharedFile::~SharedFile() { munmap(memory_, bytes_); }

}  // namespace tessera::e2e
