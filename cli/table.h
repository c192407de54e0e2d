// Lays text out in aligned columns.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/terminal.h"

namespace tessera::cli {

class Table {
 public:
  enum class Align : bool { kLeft, kRight };

  struct Column {
    std::string heading;
    Align align = Align::kLeft;
    // It may be left out for want of room. Those to the right go first.
    bool spare = false;
  };

  explicit Table(std::vector<Column> columns);

  // One cell per column. They may hold any bytes.
  void AddRow(std::vector<std::string> cells);

  // The headings and then the rows. Each takes a line, unless its last cell has to be wrapped.
  std::string Text(std::size_t width = kUnlimitedWidth) const;

 private:
  // The indexes of the columns to show.
  std::vector<std::size_t> ColumnsWithin(std::size_t width) const;

  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

// A labelled line, such as "Policy      cost". The text may hold any bytes.
std::string Fact(const std::string& label, const std::string& text,
                 std::size_t width = kUnlimitedWidth);

}  // namespace tessera::cli
