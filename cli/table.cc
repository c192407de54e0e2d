#include "cli/table.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace tessera::cli {
namespace {

constexpr std::size_t kGap = 2;
// Prose is harder to read in a narrower column than where the terminal breaks it.
constexpr std::size_t kNarrowestProse = 24;

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
  std::vector<std::string> headings;
  headings.reserve(columns_.size());
  for (const Column& column : columns_) headings.push_back(column.heading);
  AddRow(std::move(headings));
}

void Table::AddRow(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = PrintableLine(cells[i]);
    widths_[i] = std::max(widths_[i], WidthOf(cells[i]));
  }
  rows_.push_back(std::move(cells));
}

std::vector<std::size_t> Table::ColumnsWithin(std::size_t width) const {
  std::size_t needed = std::reduce(widths_.begin(), widths_.end()) + kGap * (widths_.size() - 1);
  // The last column can be wrapped.
  if (!columns_.back().spare) needed -= widths_.back() - std::min(widths_.back(), kNarrowestProse);
  std::vector<std::size_t> shown;
  for (std::size_t i = columns_.size(); i-- > 0;) {
    if (needed > width && columns_[i].spare) {
      needed -= widths_[i] + kGap;
    } else {
      shown.insert(shown.begin(), i);
    }
  }
  return shown;
}

std::string Table::Text(std::size_t width) const {
  const std::vector<std::size_t> shown = ColumnsWithin(width);
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    std::size_t column = 0;
    for (const std::size_t i : shown) {
      const std::size_t taken = WidthOf(row[i]);
      const bool left = columns_[i].align == Align::kLeft;
      if (i == shown.back() && column + taken > width && column + kNarrowestProse <= width) {
        line = Wrapped(line, row[i], width);
        break;
      }
      line.append(left ? 0 : widths_[i] - taken, ' ').append(row[i]);
      line.append(left ? widths_[i] - taken + kGap : kGap, ' ');
      column += widths_[i] + kGap;
    }
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

std::string Fact(const std::string& label, const std::string& text, std::size_t width) {
  return Wrapped(absl::StrFormat("%-11s ", label), PrintableLine(text), width);
}

}  // namespace tessera::cli
