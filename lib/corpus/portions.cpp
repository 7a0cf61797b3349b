#include "lib/corpus/portions.hpp"

#include "lib/corpus/packed_list.hpp"
#include "lib/corpus/text/plain_text.hpp"

namespace tokmill {
namespace {

/// A list up to this size is never left packed, and a packed part is about this size.
constexpr size_t kPackedPartSize = size_t{32} << 10;

/// Fills batches with parts, one after another.
class Portions {
 public:
  Portions(const DocumentBatch& whole, size_t size, Cutter* cutter)
      : whole_(whole), size_(size), cutter_(cutter), filled_(size) {}

  void add_in_pieces(TextPart rest) {
    // A part of a cut document cannot be searched near its ends, where the context is missing.
    const size_t context = cutter_ != nullptr ? cutter_->context() : 0;
    while (cutter_ != nullptr && !rest.packed && rest.text.size() > 2 * (size_ + context)) {
      const auto cut = cutter_->find(rest.text, size_ + context, rest.text.size() - context);
      if (!cut) break;
      TextPart front = rest;
      front.text = rest.text.substr(0, *cut);
      front.ends_sequence = front.ends_document = false;
      add(front);
      rest.text.remove_prefix(*cut);
      if (whole_.format == InputFormat::kText) rest.line += count_lines(front.text);
      rest.continues = true;
      rest.starts_document = false;
      rest.kept = 0;
    }
    add(rest);
  }

  /// For the last part.
  void add_fault(Fault fault) {
    fault.part = batches_.back().parts.size() - 1;
    batches_.back().faults.push_back(std::move(fault));
  }

  std::vector<DocumentBatch> take() { return std::move(batches_); }

 private:
  void add(const TextPart& part) {
    if (filled_ >= size_) {
      batches_.push_back({.input = whole_.input,
                          .member = whole_.member,
                          .format = whole_.format,
                          .ends_chunk = false});
      filled_ = 0;
    }
    batches_.back().parts.push_back(part);
    batches_.back().kept += kept_.substr(0, part.kept);
    kept_.remove_prefix(part.kept);
    batches_.back().has_packed_parts |= part.packed;
    // Empty items have no text, but each becomes a part.
    filled_ += part.text.size() * (part.packed ? sizeof(TextPart) / kItemOverhead : 1);
  }

  const DocumentBatch& whole_;
  std::string_view kept_ = whole_.kept;  // Of the parts that are still to come.
  size_t size_;
  Cutter* cutter_;
  size_t filled_;
  std::vector<DocumentBatch> batches_;
};

}  // namespace

void add_list_parts(std::string_view list, TextPart pattern, bool keep_empty, DocumentBatch& out) {
  const bool stays_packed = list.size() > kPackedPartSize;
  bool has_open_run = false;  // The last part is packed, and the next item lies right after it.
  while (!list.empty()) {
    const char* const item = list.data();
    pattern.text = take_item(list);
    const bool is_short = pattern.text.size() < kPackedPartSize;
    if (has_open_run && is_short) {
      std::string_view& run = out.parts.back().text;
      run = {run.data(), list.data()};
      has_open_run = run.size() < kPackedPartSize;
    } else if (keep_empty || !pattern.text.empty()) {
      // So a run starts with an item that is kept, and never unpacks to nothing.
      pattern.packed = has_open_run = stays_packed && is_short;
      if (pattern.packed) pattern.text = {item, list.data()};
      out.parts.push_back(pattern);
      out.has_packed_parts |= pattern.packed;
    }
  }
}

std::vector<DocumentBatch> divide(DocumentBatch& batch, size_t size, Cutter* cutter) {
  if (batch.parts.empty() || (batch.size <= 2 * size && !batch.has_packed_parts)) return {};
  DocumentBatch whole = std::move(batch);
  Portions filling(whole, size, cutter);
  auto fault = whole.faults.begin();
  for (size_t i = 0; i < whole.parts.size(); ++i) {
    filling.add_in_pieces(whole.parts[i]);
    for (; fault != whole.faults.end() && fault->part == i; ++fault)
      filling.add_fault(std::move(*fault));
  }
  std::vector<DocumentBatch> portions = filling.take();
  // The last portion tells of the whole chunk.
  whole.parts = std::move(portions.back().parts);
  whole.faults = std::move(portions.back().faults);
  whole.kept = std::move(portions.back().kept);
  portions.back() = std::move(whole);
  batch = std::move(portions.front());
  portions.erase(portions.begin());
  return portions;
}

void unpack(DocumentBatch& batch, bool keep_empty) {
  if (!batch.has_packed_parts) return;
  std::vector<TextPart> parts;
  auto fault = batch.faults.begin();
  for (size_t i = 0; i < batch.parts.size(); ++i) {
    const TextPart& part = batch.parts[i];
    const size_t first = parts.size();
    for (; fault != batch.faults.end() && fault->part == i; ++fault) fault->part = first;
    if (!part.packed) {
      parts.push_back(part);
      continue;
    }
    for (std::string_view list = part.text; !list.empty();) {
      const std::string_view text = take_item(list);
      if (text.empty() && !keep_empty) continue;
      parts.push_back({.text = text,
                       .line = part.line,
                       .ends_document = false,
                       .starts_document = false,
                       .column = part.column});
    }
    parts[first].starts_document = part.starts_document;
    parts[first].kept = part.kept;
    parts.back().ends_document = part.ends_document;
  }
  batch.parts = std::move(parts);
  batch.has_packed_parts = false;
}

}  // namespace tokmill
