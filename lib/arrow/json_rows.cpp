#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/type_traits.h>
#include <arrow/util/float16.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/base/json_quoting.hpp"
#include "lib/arrow/module.hpp"

namespace tokmill {
namespace {

/// With a point or an exponent, so that a whole one is still read as a float.
void append_real(std::string& out, double number) {
  char digits[32];
  if (std::isfinite(number)) {
    const std::string_view text(digits, std::to_chars(digits, std::end(digits), number).ptr);
    out.append(text).append(text.find_first_of(".e") == text.npos ? ".0" : "");
  } else {
    out += std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
  }
}

/// As JSON corpora spell one: with a T, and without a fraction that is zero.
std::string as_iso_time(std::string text) {
  std::ranges::replace(text, ' ', 'T');
  const size_t point = std::min(text.find('.'), text.size());
  const size_t end = std::min(text.find_first_not_of(".0123456789", point), text.size());
  if (text.find_first_of("123456789", point) >= end) text.erase(point, end - point);
  return text;
}

void append_json(std::string& out, const arrow::Array& array, int64_t at);

void append_struct(std::string& out, const arrow::StructArray& array, int64_t at) {
  out += '{';
  for (int i = 0; i < array.num_fields(); ++i) {
    const std::string& name = array.type()->field(i)->name();
    if (i > 0) out += ',';
    append_raw_json_string(out, name);
    out += ':';
    // There the datasets library keeps an image, whose own part says what it is.
    const bool is_medium = name == "bytes" && as_bytes(array.field(i)->type_id()) != nullptr;
    is_medium ? void(out += "null") : append_json(out, *array.field(i), at);
  }
  out += '}';
}

/// JSON has only strings for keys, so any other is spelled as one.
void append_key(std::string& out, const arrow::Array& keys, int64_t at) {
  std::string key;
  append_json(key, keys, at);
  if (key.starts_with('"')) {
    out += key;
  } else {
    append_raw_json_string(out, key);
  }
}

void append_list(std::string& out, const arrow::Array& array, int64_t at) {
  const bool is_map = array.type_id() == arrow::Type::MAP;
  out += is_map ? '{' : '[';
  visit_list(array, [&](const auto& list) {
    const int64_t first = list.value_offset(at);
    for (int64_t i = first; i < first + list.value_length(at); ++i) {
      if (i > first) out += ',';
      if (is_map) {
        const auto& pairs = static_cast<const arrow::StructArray&>(*list.values());
        append_key(out, *pairs.field(0), i);
        append_json(out += ':', *pairs.field(1), i);
      } else {
        append_json(out, *list.values(), i);
      }
    }
  });
  out += is_map ? '}' : ']';
}

void append_json(std::string& out, const arrow::Array& array, int64_t at) {
  using arrow::Type;
  const Type::type id = array.type_id();
  if (at < 0 || at >= array.length()) throw std::runtime_error("an index is out of bounds");
  if (array.IsNull(at)) {
    out += "null";
  } else if (as_bytes(id) != nullptr) {
    append_raw_json_string(out, text_at(array, at));
  } else if (id == Type::STRUCT) {
    append_struct(out, static_cast<const arrow::StructArray&>(array), at);
  } else if (is_any_list(id)) {
    append_list(out, array, at);
  } else if (id == Type::DICTIONARY) {
    const auto& indexes = static_cast<const arrow::DictionaryArray&>(array);
    append_json(out, *indexes.dictionary(), indexes.GetValueIndex(at));
  } else if (id == Type::EXTENSION) {
    const auto& wrapped = static_cast<const arrow::ExtensionArray&>(array);
    const bool is_json = wrapped.extension_type()->extension_name() == "arrow.json";
    is_json ? void(out += text_at(*wrapped.storage(), at))
            : append_json(out, *wrapped.storage(), at);
  } else if (id == Type::DOUBLE) {
    append_real(out, static_cast<const arrow::DoubleArray&>(array).Value(at));
  } else if (id == Type::HALF_FLOAT) {
    const uint16_t bits = static_cast<const arrow::HalfFloatArray&>(array).Value(at);
    append_real(out, arrow::util::Float16::FromBits(bits).ToDouble());
  } else if (id == Type::INT64) {
    out += std::to_string(static_cast<const arrow::Int64Array&>(array).Value(at));
  } else if (id == Type::INT32) {
    out += std::to_string(static_cast<const arrow::Int32Array&>(array).Value(at));
  } else if (id == Type::FLOAT) {
    append_real(out, static_cast<const arrow::FloatArray&>(array).Value(at));
  } else if (id == Type::TIMESTAMP) {
    append_raw_json_string(out, as_iso_time(value_or_throw(array.GetScalar(at))->ToString()));
  } else {
    const std::string text = value_or_throw(array.GetScalar(at))->ToString();
    const bool is_bare = arrow::is_integer(id) || arrow::is_decimal(id) || id == Type::BOOL;
    is_bare ? void(out += text) : append_raw_json_string(out, text);
  }
}

/// Checks all that is read, but for its UTF-8, which spoils only a row.
void check_texts(const std::shared_ptr<arrow::ArrayData>& data) {
  for (const auto& child : data->child_data) check_texts(child);
  if (data->dictionary != nullptr) check_texts(data->dictionary);
  const auto bytes_type = as_bytes(data->type->storage_id());
  if (bytes_type == nullptr) return;
  const std::shared_ptr<arrow::ArrayData> bytes = data->Copy();
  bytes->type = bytes_type;
  PARQUET_THROW_NOT_OK(arrow::MakeArray(bytes)->ValidateFull());
}

class JsonRows final : public TableColumn {
 public:
  explicit JsonRows(std::function<std::shared_ptr<arrow::RecordBatch>()> next_batch)
      : next_batch_(std::move(next_batch)) {}

  void read(std::vector<Value>& values) override {
    values.clear();
    while (rows_ == nullptr || row_ == rows_->length()) {
      rows_.reset();
      const std::shared_ptr<arrow::RecordBatch> batch = next_batch_();
      if (batch == nullptr) return;
      rows_ = value_or_throw(batch->ToStructArray());
      check_texts(rows_->data());
      row_ = 0;
    }
    json_.clear();
    append_struct(json_, *rows_, row_);
    ++row_;
    values.push_back({json_, Value::Kind::kText, false});
  }

 private:
  std::function<std::shared_ptr<arrow::RecordBatch>()> next_batch_;
  std::shared_ptr<arrow::StructArray> rows_;
  int64_t row_ = 0;
  std::string json_;
};

}  // namespace

std::unique_ptr<TableColumn> rows_as_json(
    std::function<std::shared_ptr<arrow::RecordBatch>()> next_batch) {
  return std::make_unique<JsonRows>(std::move(next_batch));
}

}  // namespace tokmill
