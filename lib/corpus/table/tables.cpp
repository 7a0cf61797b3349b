#include "lib/corpus/table/tables.hpp"

#include "lib/corpus/packed_list.hpp"
#include "lib/corpus/table/columns.hpp"
#include "lib/os/lazy_library.hpp"

namespace tokmill {
namespace {

/// Arrow and the loader pass causes on only as text.
bool tells_of_no_memory(std::string_view message) {
  constexpr std::string_view kSigns[] = {
      "Out of memory",    "alloc of size",       "Allocation error",      "bad_alloc",
      "ERROR_allocation", "insufficient memory", "failed to map segment", "Cannot allocate memory"};
  return std::any_of(std::begin(kSigns), std::end(kSigns),
                     [&](std::string_view sign) { return message.find(sign) != message.npos; });
}

const ArrowModule* load_arrow_module(std::string_view kind, std::string_view action) {
  constexpr const char* kModule = "libtokmill_parquet.so";
  std::string cause;
  try {
    return load_function<decltype(tokmill_arrow_module)>(kModule, "tokmill_arrow_module")();
  } catch (const Error& failure) {
    cause = failure.what();
  }
  if (tells_of_no_memory(cause)) {
    cause = fmt::format(
        "it cannot be loaded ({}); there may be too little memory, so see ulimit -v", cause);
  } else if (cause.starts_with(kModule)) {
    cause = fmt::format(
        "this build lacks it; run scripts/quickstart, which fetches it, or install Arrow's "
        "libparquet-dev and build again; a copy of the program needs {} beside it",
        kModule);
  } else {
    cause = fmt::format("it cannot be loaded ({}); build or install tokmill again", cause);
  }
  throw Error("{} {} data needs Apache Arrow, and {}", action, kind, cause);
}

/// Those that hold the fields, or a part of one.
std::vector<size_t> find_record_columns(std::span<const std::string> fields,
                                        std::span<const std::string> names) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto holds_it = [&](const std::string& field) {
      // Only a row can tell what a map or a column of JSON has.
      const std::string whole = names[i].substr(0, names[i].find(".key_value."));
      return whole == field || names[i].starts_with(field + '.') || field.starts_with(whole + '.');
    };
    if (std::ranges::any_of(fields, holds_it)) columns.push_back(i);
  }
  return columns;
}

std::vector<size_t> find_text_columns(const InputOptions& options, const TableSchema& schema) {
  const std::vector<std::string> names = schema.names();
  std::vector<size_t> columns;
  for (const std::string& key : options.keys) {
    const auto column = find_column(names, key);
    if (!column) throw Error("{}", describe_missing_column(names, key));
    if (const std::string type = schema.foreign_type(*column); !type.empty())
      throw Error("the column {} holds {}, not text; choose with --key", quote(key), type);
    columns.push_back(*column);
  }
  return columns;
}

}  // namespace

const ArrowModule& arrow_module(std::string_view kind, std::string_view action) {
  static const ArrowModule* const kModule = load_arrow_module(kind, action);
  return *kModule;
}

void throw_arrow_failure(std::string_view kind, std::string_view message) {
  if (tells_of_no_memory(message)) throw std::bad_alloc();
  throw Error("the {} data is damaged or cut short: {}", kind, message);
}

bool SourceForArrow::read_at(uint64_t offset, std::span<char> to) noexcept {
  try {
    source_->read_at(offset, to);
    return true;
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    return false;
  }
}

ChosenColumns choose_columns(const InputOptions& options, const TableSchema& schema) {
  const std::vector<std::string> names = schema.names();
  std::vector<std::string> fields = options.whole_record_fields;
  if (!fields.empty() && find_record_columns(fields, names).empty())
    throw Error("{}", describe_missing_column(names, fields.front()));
  std::ranges::copy(options.fields.names(), std::back_inserter(fields));
  ChosenColumns chosen{.as_json = find_record_columns(fields, names)};
  if (options.fields.is_used()) chosen.described = describe_columns(names);
  if (!options.takes_whole_records() && options.fields.joined.empty())
    chosen.texts = find_text_columns(options, schema);
  if (chosen.texts.empty() && chosen.as_json.empty())
    throw Error("--join finds none of its columns: {}", chosen.described);
  return chosen;
}

const TableColumn::Value* RowReader::Cursor::peek() {
  if (next == values.size()) {
    column->read(values);
    next = 0;
  }
  return values.empty() ? nullptr : &values[next];
}

const TableColumn::Value& RowReader::Cursor::take_row() {
  if (peek() == nullptr) throw std::runtime_error("a column has too few rows");
  return values[next++];
}

const TableColumn::Value* RowReader::Cursor::take_item() {
  const Value* value = peek();
  return value != nullptr && value->extends_list ? &values[next++] : nullptr;
}

RowReader::RowReader(const InputOptions& options, const ChosenColumns& chosen,
                     std::vector<std::unique_ptr<TableColumn>> columns)
    : options_(options), chosen_(chosen) {
  assert(columns.size() == chosen.texts.size() + !chosen.as_json.empty());
  for (auto& column : columns) cursors_.push_back({std::move(column)});
}

void RowReader::add_row(Chunk& chunk) {
  if (options_.takes_whole_records() || options_.fields.is_used()) add_json(chunk);
  for (size_t i = 0; i < chosen_.texts.size(); ++i) add_value(uint8_t(i), chunk);
  ++chunk.lines;
}

void RowReader::add_json(Chunk& chunk) {
  if (chunk.columns.empty()) chunk.columns = chosen_.described;
  const std::string_view json = chosen_.as_json.empty() ? "{}" : cursors_.back().take_row().text;
  const Cell::Kind kind = options_.takes_whole_records() ? Cell::Kind::kJson : Cell::Kind::kFields;
  chunk.will_grow_to(chunk.bytes.size() + json.size());
  chunk.add_cell({.kind = kind, .line = uint32_t(chunk.lines)}, json);
}

void RowReader::skip_row() {
  for (Cursor& cursor : cursors_) {
    const Value* value = &cursor.take_row();
    while (value != nullptr) value = cursor.take_item();
  }
}

void RowReader::add_value(uint8_t column, Chunk& chunk) {
  Cursor& cursor = cursors_[column];
  const Value* value = &cursor.take_row();
  const bool is_list = value->kind != Value::Kind::kText;
  const size_t start = chunk.bytes.size();
  bool has_null = false;
  uint64_t size = 0;
  for (; value != nullptr; value = cursor.take_item()) {
    has_null |= value->kind == Value::Kind::kNull;
    size += value->text.size() + (value->kind == Value::Kind::kListItem ? kItemOverhead : 0);
    if (has_null || size > options_.max_record) continue;
    if (value->kind == Value::Kind::kText) {
      chunk.will_grow_to(chunk.bytes.size() + value->text.size());
      chunk.bytes.append(value->text);
    }
    if (value->kind == Value::Kind::kListItem) pack_item(chunk.bytes, value->text);
  }
  const auto line = uint32_t(chunk.lines);
  if (!has_null && size <= options_.max_record)
    return chunk.add_cell({is_list ? Cell::Kind::kList : Cell::Kind::kText, column, line}, "");
  chunk.bytes.resize(start);
  chunk.add_cell(
      {Cell::Kind::kBroken, column, line},
      has_null ? fmt::format("the column {} holds null, not text", quote(options_.keys[column]))
               : describe_too_large(options_));
}

}  // namespace tokmill
