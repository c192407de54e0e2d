// Lays text out in aligned columns.
#pragma once

#include <string>
#include <vector>

namespace tessera::cli {

class Table {
 public:
  enum class Align : bool { kLeft, kRight };

  struct Column {
    std::string heading;
    Align align = Align::kLeft;
  };

  explicit Table(std::vector<Column> columns);

  // One cell per column.
  void AddRow(std::vector<std::string> cells);

  // The headings and then the rows, a line each.
  std::string Text() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace tessera::cli
