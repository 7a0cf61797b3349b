#include "lib/transform/curate/document_text.hpp"

#include <numeric>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "formats/dataset/ids.hpp"

namespace tokmill {
namespace {

const StoredDataset& first_with_tokenizer(std::span<const StoredDataset> datasets) {
  const auto found = std::ranges::find_if(datasets, [](const StoredDataset& dataset) {
    return dataset.manifest && !dataset.manifest->tokenizer.is_null();
  });
  return found != datasets.end() ? *found : datasets.front();
}

std::vector<int64_t> listed_ids(const Json& list) {
  std::vector<int64_t> ids;
  for (size_t i = 0; list.is_array() && i < list.array().size(); ++i)
    ids.push_back(int64_t(list.array()[i].count()));
  return ids;
}

bool seems_to_hold_subwords(const Tokenizer& dictionary) {
  std::vector<TokenId> commonest(std::min<TokenId>(dictionary.vocabulary_size(), 1000));
  std::iota(commonest.begin(), commonest.end(), 0);
  std::string words;
  dictionary.decode(commonest, words);
  return std::ranges::any_of(std::array{" \u2581", " \u0120", "@@ "},
                             [&](const char* mark) { return words.find(mark) != words.npos; });
}

/// With the wrong tokenizer nothing would be found, and nothing else would tell.
void doubt_tokenizer(const TokenizerSource& source, const StoredDataset& dataset,
                     const RunOptions& run) {
  const Json made_with = dataset.manifest ? dataset.manifest->tokenizer : Json();
  if (may_need_dictionary(DatasetReader(dataset.prefix), source)) {
    run.warn(
        "if fairseq-preprocess made this dataset, its ids are those of a dictionary, not the "
        "tokenizer's; pass --dict FILE too");
  } else if (source.is_dictionary() && seems_to_hold_subwords(source.tokenizer())) {
    run.warn(
        "the dictionary holds parts of words, which match no whole word; pass it as --dict, and "
        "the tokenizer that made them as -t");
  } else if (!made_with.is_null() && made_with["fingerprint"] != Json(source.fingerprint()) &&
             made_with["name"] != Json(source.name())) {
    run.warn(fmt::format("{} was made with {}; unless -t has the same ids, leave it out",
                         dataset.prefix, made_with["name"].string_or("another tokenizer")));
  }
}

/// A window is known only by its length.
std::vector<WindowShape> joinable_windows(const StoredDataset& dataset) {
  std::vector<WindowShape> windows = windows_of(dataset);
  for (const WindowShape shape : windows) {
    if (std::ranges::count(windows, shape.length, &WindowShape::length) == 1) continue;
    throw Error(
        "it has windows of {} ids with different strides, which cannot be joined to texts again; "
        "run this on the datasets that it was made from",
        shape.length);
  }
  return windows;
}

/// Nothing tells which documents were once one text.
void warn_of_cut_texts(const StoredDataset& dataset, const RunOptions& run) {
  if (!dataset.manifest) return;
  const auto has_cut = [](const Json& step) {
    return step["command"] == Json("pack") && step["split_documents"] != Json(0);
  };
  const char* remedy = nullptr;
  if (std::ranges::any_of(dataset.manifest->steps, has_cut)) {
    remedy = "run this before pack";
  } else if (dataset.layout.format == DatasetFormat::kFairseq && !windows_of(dataset).empty()) {
    remedy = "encode it in Megatron's format, and convert it afterwards";
  }
  if (remedy == nullptr) return;
  run.warn(fmt::format("long texts of {} were cut apart, and no words match across a cut; {}",
                       dataset.prefix, remedy));
}

}  // namespace

DatasetText::DatasetText(const Decoding& decoding, std::span<const StoredDataset> datasets,
                         const RunOptions& run)
    : source_(find_tokenizer(decoding.tokenizer, first_with_tokenizer(datasets).prefix, run)),
      paths_(source_.all_paths()),
      table_(TextTable::of(tokenizer())),
      is_special_(tokenizer().vocabulary_size()) {
  if (decoding.dictionary) {
    paths_.push_back(decoding.dictionary_path);
    tokens_ = tokens_for(*decoding.dictionary, tokenizer());
    std::fill_n(tokens_.begin(), Dictionary::kUnknown, kNoToken);
    additions_.resize(datasets.size());
    return;
  }
  doubt_tokenizer(source_, first_with_tokenizer(datasets), run);
  for (const StoredDataset& dataset : datasets) {
    warn_of_cut_texts(dataset, run);
    additions_.push_back(with_place(dataset.prefix + std::string(Manifest::kSuffix),
                                    [&] { return additions_to(dataset); }));
  }
  std::vector<std::string> special = tokenizer().special_tokens();
  special.push_back(tokenizer().eos_token());
  for (const std::string& token : special) {
    const TokenId id = token.empty() ? kNoToken : tokenizer().find(token);
    if (id != kNoToken && id != tokenizer().unknown_id()) is_special_[id] = true;
  }
}

DatasetText::Additions DatasetText::additions_to(const StoredDataset& dataset) {
  if (!dataset.manifest) return {.is_unknown = true};
  const Json& options = dataset.manifest->options;
  if (options.contains("chat")) return {.windows = joinable_windows(dataset)};
  // The options of a dataset that was made from several are only those of the first.
  const auto joins = [](const Json& step) { return step.at("sources").array().size() > 1; };
  Additions additions{.prefix = listed_ids(options["sequence_prefix"]),
                      .suffix = listed_ids(options["sequence_suffix"]),
                      .windows = joinable_windows(dataset),
                      .is_unknown = !options.contains("eos") || options.contains("ids") ||
                                    std::ranges::any_of(dataset.manifest->steps, joins)};
  if (options["eos"].is_object()) additions.eos = {int64_t(options["eos"].at("id").count())};
  if (!additions.suffix.empty() && additions.eos == std::vector{additions.suffix.back()})
    additions.eos.clear();
  return additions;
}

std::vector<Layer> layers_for_text(const StoredDataset& dataset) {
  if (dataset.has(kBoundariesLayer)) return {kIdsLayer, kBoundariesLayer};
  return {kIdsLayer};
}

void TextReader::read(size_t dataset, const DocumentBlock& block, size_t index,
                      const Visit& visit) {
  const DatasetText::Additions& additions = text_.additions_[dataset];
  const SourceDocument document = block.document(0, index);
  piece_.clear();
  waiting_.clear();
  lead_.clear();
  if (const auto layer = block.find(kBoundariesLayer)) {
    read_row(document, block.document(*layer, index), additions, visit);
  } else {
    read_sequences(document, additions, visit);
  }
}

void TextReader::read_row(const SourceDocument& row, const SourceDocument& boundaries,
                          const DatasetText::Additions& additions, const Visit& visit) {
  std::vector<Stretch> parts = parts_of_row(boundaries, row.ids());
  if (parts.empty()) parts.push_back({0, 0});
  for (const Stretch part : parts) {
    if (!add_text(row, without_additions(row, part, additions), visit)) return;
    if (!give_last_piece(visit)) return;
  }
}

void TextReader::read_sequences(const SourceDocument& document,
                                const DatasetText::Additions& additions, const Visit& visit) {
  const auto& windows = additions.windows;
  auto open_window = windows.end();  // The shape of the last sequence, if that goes on.
  bool goes_on = true;
  bool is_first = true;
  uint64_t at = 0;
  document.for_each_length([&](uint32_t length) {
    if (!goes_on) return;
    Stretch part = without_additions(document, {at, at + length}, additions);
    if (open_window != windows.end()) {
      part.begin = std::min(part.end, part.begin + open_window->stride);
    } else if (!is_first) {
      end_text();
      piece_ += '\n';
    }
    goes_on = add_text(document, part, visit);
    open_window = std::ranges::find(windows, length, &WindowShape::length);
    is_first = false;
    at += length;
  });
  if (goes_on) give_last_piece(visit);
}

bool TextReader::give_last_piece(const Visit& visit) {
  end_text();
  const bool goes_on = visit(piece_, true);
  piece_.clear();
  return goes_on;
}

std::span<const int64_t> TextReader::load(const SourceDocument& document, uint64_t first,
                                          uint64_t count) {
  if (window_source_ != &document.layer) window_ = {};
  window_source_ = &document.layer;
  const IndexLayout& layout = document.layer.layout();
  const size_t id_size = size_of(layout.type);
  ids_.resize(count);
  load_ids(document.read(first * id_size, count * id_size, window_), layout, ids_);
  return ids_;
}

std::vector<TextReader::Stretch> TextReader::parts_of_row(const SourceDocument& boundaries,
                                                          uint64_t ids) {
  const std::span<const int64_t> borders = load(boundaries, 0, boundaries.ids());
  if (!std::ranges::is_sorted(borders) || find_id_beyond(borders, ids + 1) != nullptr)
    throw Error("{} does not fit its rows", boundaries.layer.prefix());
  std::vector<Stretch> parts;
  for (size_t i = 1; i < borders.size(); ++i)
    parts.push_back({uint64_t(borders[i - 1]), uint64_t(borders[i])});
  return parts;
}

TextReader::Stretch TextReader::without_additions(const SourceDocument& document, Stretch part,
                                                  const DatasetText::Additions& additions) {
  const auto has_at = [&](uint64_t at, std::span<const int64_t> marks) {
    return !marks.empty() && marks.size() <= part.end - part.begin &&
           std::ranges::equal(marks, load(document, at, marks.size()));
  };
  for (const auto* marks : {&additions.eos, &additions.suffix}) {
    if (has_at(part.end - marks->size(), *marks)) part.end -= marks->size();
  }
  if (has_at(part.begin, additions.prefix)) part.begin += additions.prefix.size();
  if (!additions.is_unknown) return part;

  const auto is_special_at = [&](uint64_t at) {
    const auto id = uint64_t(load(document, at, 1)[0]);
    return id < text_.is_special_.size() && text_.is_special_[id];
  };
  while (part.begin < part.end && is_special_at(part.end - 1)) --part.end;
  while (part.begin < part.end && is_special_at(part.begin)) ++part.begin;
  return part;
}

bool TextReader::add_text(const SourceDocument& document, Stretch part, const Visit& visit) {
  const TokenId end = text_.tokenizer().vocabulary_size();
  for (; part.begin < part.end; part.begin += slice_) {
    if (piece_.size() >= slice_) {
      if (!visit(piece_, false)) return false;
      piece_.clear();
    }
    load(document, part.begin, std::min<uint64_t>(slice_, part.end - part.begin));
    if (!text_.tokens_.empty()) look_up_loaded(document);
    const std::span<const int64_t> ids = ids_;
    if (const int64_t* id = find_id_beyond(ids, end)) {
      throw Error("{} has the id {}, but the tokenizer's ids end at {}; is it the right one?",
                  document.layer.prefix(), *id, end - 1);
    }
    const size_t searched = waiting_.size();
    if (searched == 0) {
      waiting_.swap(ids_);
    } else {
      waiting_.append(ids);
    }
    if (waiting_.size() < slice_) continue;
    if (const size_t count = find_cut(searched); count > searched) {
      // A decoder treats the start of a text otherwise, so the last id leads the next slice.
      decode_waiting(count);
      waiting_.erase_front(count - 1);
      lead_ = scratch_;
    }
  }
  return true;
}

/// Turns a dictionary's ids into the tokenizer's, without those that stand for no text.
void TextReader::look_up_loaded(const SourceDocument& document) {
  if (const int64_t* id = find_id_beyond(ids_, text_.tokens_.size())) {
    throw Error("{} has the id {}, but the dictionary has {} symbols; is it the right one?",
                document.layer.prefix(), *id, text_.tokens_.size());
  }
  for (int64_t& id : ids_) id = text_.tokens_[size_t(id)];
  ids_.set_end(std::remove(ids_.begin(), ids_.end(), int64_t{kNoToken}));
}

/// How many ids wait, through the last whose text is whole characters and not blank. That text is
/// left in `scratch_`. It looks only at those after the first so many.
size_t TextReader::find_cut(size_t searched) {
  size_t count = waiting_.size();
  for (; count > searched; --count) {
    scratch_.clear();
    decode({&waiting_[count - 1], 1}, scratch_);
    const bool is_visible = scratch_.find_first_not_of(' ') != scratch_.npos;
    if (is_visible && scratch_.find(utf8::kReplacement) == scratch_.npos) break;
  }
  return count;
}

void TextReader::decode_waiting(size_t count) {
  const size_t start = piece_.size();
  decode({waiting_.data(), count}, piece_);
  if (std::string_view(piece_).substr(start).starts_with(lead_)) piece_.erase(start, lead_.size());
}

void TextReader::end_text() {
  decode_waiting(waiting_.size());
  waiting_.clear();
  lead_.clear();
}

void TextReader::decode(std::span<const int64_t> ids, std::string& out) const {
  if (text_.table_ && text_.table_->decode(ids, out)) return;
  text_.tokenizer().decode(std::vector<TokenId>(ids.begin(), ids.end()), out);
}

}  // namespace tokmill
