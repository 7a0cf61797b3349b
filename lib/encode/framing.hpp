#pragma once

#include <vector>

#include "formats/tokenizer/vocabulary.hpp"
#include "lib/dataset/length_limits.hpp"
#include "lib/dataset/writer.hpp"

namespace tokmill {

/// What surrounds a text's own ids in a dataset.
struct Framing {
  std::vector<TokenId> prefix;  ///< Of every sequence.
  std::vector<TokenId> suffix;
  TokenId eos = kNoToken;  ///< After a document's last sequence's suffix.
  size_t max_length = 0;   ///< Of a sequence, all told. 0 for no limit.
  size_t stride = 0;       ///< How many of the text's ids two windows share. Less than room().
  /// A sequence without ids is left out, and a document without any gets no end token. It goes
  /// with neither windows nor offsets.
  bool drops_empty = false;
  bool offsets = false;
  bool has_mask = false;  ///< It goes with no tokens but the text's, and with no windows.
  /// The names of the inputs, if origins are wanted.
  std::optional<std::span<const std::string>> origins;
  LengthLimits limits;  ///< Of a document, with all that is added to it.
  IdType type = IdType::kInt32;
  TokenId unknown = kNoToken;  ///< The id to count as unknown.

  /// Whether it has to follow each document from its start to its end.
  bool follows_documents() const { return origins || limits.is_set(); }
  /// For the text's ids in a window.
  size_t room() const { return max_length - prefix.size() - suffix.size(); }
};

/// The ids of a text that its user should know of.
struct NotableIds {
  uint64_t special = 0;
  uint64_t unknown = 0;

  void add(NotableIds more) {
    special += more.special;
    unknown += more.unknown;
  }
};

/// What is known of the document that is being framed, if the framing follows documents.
struct OpenDocument {
  uint64_t line = 0;
  std::string path;
  std::string fields;
  uint64_t ids = 0;                  ///< So far.
  uint64_t ids_before_sequence = 0;  ///< Before its open sequence.
};

struct FramedBatch {
  NotableIds in_closed;  ///< In the documents that end in this batch.
  NotableIds in_open;    ///< In the rest.
  LengthCounts left_out;
  uint64_t trained_left_out = 0;  ///< The trained tokens of those documents.
  PackedBatch ids;
  PackedBatch offsets;  ///< An int32 start and end for each id, if wanted.
  PackedBatch origins;  ///< An Origin for each sequence, likewise.
  PackedBatch mask;     ///< A byte for each id, likewise.

  /// For the ids, and then for each of the others.
  template <typename Visit>
  void for_each_layer(Visit visit) {
    for (PackedBatch* layer : {&ids, &offsets, &mask, &origins}) visit(*layer);
  }

  void transfer(Transfer& transfer) {
    transfer.value(in_closed);
    transfer.value(in_open);
    transfer.value(left_out);
    transfer.value(trained_left_out);
    for_each_layer([&](PackedBatch& layer) { layer.transfer(transfer); });
  }
};

}  // namespace tokmill
