#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <parquet/exception.h>

#include "lib/arrow/module.hpp"

namespace tokmill {
namespace {

using arrow::Type;

void add_leaves(const arrow::DataType& type, ArrowLeaf leaf, int lists,
                std::vector<ArrowLeaf>& out) {
  if (type.id() == Type::EXTENSION) {
    add_leaves(*static_cast<const arrow::ExtensionType&>(type).storage_type(), leaf, lists, out);
  } else if (type.id() == Type::DICTIONARY) {
    add_leaves(*static_cast<const arrow::DictionaryType&>(type).value_type(), leaf, lists, out);
  } else if (is_any_list(type.id())) {
    add_leaves(*type.field(0)->type(), leaf, lists + 1, out);
  } else if (type.id() == Type::STRUCT) {
    for (int i = 0; i < type.num_fields(); ++i) {
      ArrowLeaf inner{leaf.name + '.' + type.field(i)->name(), leaf.path};
      inner.path.push_back(i);
      add_leaves(*type.field(i)->type(), inner, lists, out);
    }
  } else {
    if (as_bytes(type.id()) == nullptr) leaf.foreign_type = type.ToString();
    if (type.id() == Type::NA) leaf.foreign_type = "only nulls";
    if (lists > 1) leaf.foreign_type = "lists of lists";
    out.push_back(std::move(leaf));
  }
}

class BatchColumn final : public TableColumn {
 public:
  /// The arrays from the batch's column down to the text. At most one is a list.
  explicit BatchColumn(arrow::ArrayVector levels) : levels_(std::move(levels)) {}

  void read(std::vector<Value>& values) override {
    constexpr size_t kBatch = 256;
    values.clear();
    while (values.size() < kBatch && (item_ < items_end_ || row_ < levels_[0]->length())) {
      if (item_ < items_end_) {
        values.push_back(descend(items_level_, item_++, Value::Kind::kListItem));
        values.back().extends_list = true;
      } else {
        values.push_back(descend(0, row_++, Value::Kind::kText));
      }
    }
  }

 private:
  /// The text at a place in a level. Of a list it gives the first item, and notes the others.
  Value descend(size_t level, int64_t at, Value::Kind kind) {
    const arrow::Array& array = *levels_[level];
    if (at < 0 || at >= array.length()) throw std::runtime_error("an index is out of bounds");
    if (array.IsNull(at)) return {{}, Value::Kind::kNull, false};
    if (level + 1 == levels_.size()) return {text_at(array, at), kind, false};
    if (array.type_id() == Type::DICTIONARY)
      at = static_cast<const arrow::DictionaryArray&>(array).GetValueIndex(at);
    if (!is_any_list(array.type_id())) return descend(level + 1, at, kind);

    const auto [first, size] = visit_list(array, [at](const auto& list) {
      return std::pair<int64_t, int64_t>(list.value_offset(at), list.value_length(at));
    });
    if (size == 0) return {{}, Value::Kind::kEmptyList, false};
    if (first < 0 || size < 0 || size > levels_[level + 1]->length() - first)
      throw std::runtime_error("a list is out of bounds");
    items_level_ = level + 1;
    item_ = first + 1;
    items_end_ = first + size;
    return descend(items_level_, first, Value::Kind::kListItem);
  }

  arrow::ArrayVector levels_;
  int64_t row_ = 0;
  size_t items_level_ = 0;
  int64_t item_ = 0;  // The next of the row's list.
  int64_t items_end_ = 0;
};

}  // namespace

bool is_any_list(Type::type id) { return arrow::is_list_like(id) || arrow::is_list_view(id); }

std::shared_ptr<arrow::DataType> as_bytes(Type::type id) {
  if (arrow::is_binary_like(id)) return arrow::binary();
  if (arrow::is_large_binary_like(id)) return arrow::large_binary();
  return arrow::is_binary_view_like(id) ? arrow::binary_view() : nullptr;
}

std::string_view text_at(const arrow::Array& array, int64_t at) {
  if (arrow::is_binary_like(array.type_id()))
    return static_cast<const arrow::BinaryArray&>(array).GetView(at);
  if (arrow::is_large_binary_like(array.type_id()))
    return static_cast<const arrow::LargeBinaryArray&>(array).GetView(at);
  return static_cast<const arrow::BinaryViewArray&>(array).GetView(at);
}

std::vector<ArrowLeaf> list_leaves(const arrow::Schema& schema) {
  std::vector<ArrowLeaf> leaves;
  for (int i = 0; i < schema.num_fields(); ++i)
    add_leaves(*schema.field(i)->type(), {schema.field(i)->name(), {i}}, 0, leaves);
  return leaves;
}

std::unique_ptr<TableColumn> LeafReader::open(std::shared_ptr<arrow::Array> array) {
  arrow::ArrayVector levels{array};
  auto field = path_.begin() + 1;
  while (as_bytes(array->type_id()) == nullptr) {
    if (array->type_id() == Type::EXTENSION) {
      array = static_cast<const arrow::ExtensionArray&>(*array).storage();
    } else if (array->type_id() == Type::DICTIONARY) {
      array = static_cast<const arrow::DictionaryArray&>(*array).dictionary();
    } else if (array->type_id() == Type::STRUCT) {
      array = static_cast<const arrow::StructArray&>(*array).field(*field++);
    } else {
      array = visit_list(*array, [](const auto& list) { return list.values(); });
    }
    levels.push_back(array);
  }
  if (array->data() != checked_) {
    const std::shared_ptr<arrow::ArrayData> bytes = array->data()->Copy();
    bytes->type = as_bytes(array->type_id());
    PARQUET_THROW_NOT_OK(arrow::MakeArray(bytes)->ValidateFull());
  }
  const bool is_shared = levels.size() > 1 && levels.end()[-2]->type_id() == Type::DICTIONARY;
  checked_ = is_shared ? array->data() : nullptr;
  return std::make_unique<BatchColumn>(std::move(levels));
}

}  // namespace tokmill
