#include "lib/transform/locate.hpp"

#include "formats/base/error.hpp"
#include "formats/dataset/origins.hpp"
#include "lib/dataset/document_scanner.hpp"

namespace tokmill {
namespace {

/// A document of the dataset, or for a packed row each of those in it.
struct TracedPart {
  uint64_t begin;  ///< In the ids of the whole dataset.
  uint64_t end;
  Origin origin;
  bool knows_offset;
};

class Tracer {
 public:
  Tracer(const StoredDataset& dataset, const DatasetReader& reader, uint64_t document)
      : document_(document), extent_(find_document(reader, document)) {
    const size_t id_size = size_of(dataset.layout.type);
    const uint64_t first = extent_.offset / id_size;
    std::vector<uint64_t> borders{0, extent_.size / id_size};
    if (dataset.has(kBoundariesLayer)) borders = read_boundaries(dataset);
    if (dataset.has(kOriginsLayer))
      entries_ = read_document(DatasetReader(dataset.open(kOriginsLayer).prefix), document);

    // Only an origin can tell that a part of a row is not the start of its document.
    const bool knows_offsets = dataset.has(kOriginsLayer) || !dataset.has(kBoundariesLayer);
    std::string_view entries = view(entries_);
    for (size_t i = 0; i + 1 < borders.size(); ++i)
      parts_.push_back(
          {first + borders[i], first + borders[i + 1], Origin::take(entries), knows_offsets});
  }

  Json describe_token(uint64_t token) const {
    Json found = Json::Object{{"document", document_}, {"token", token}};
    for (const TracedPart& part : parts_) {
      if (token < part.begin || token >= part.end) continue;
      describe(part, token - part.begin, found);
      found.set("padding", false);
      return found;
    }
    describe({}, 0, found);
    found.set("padding", true);
    return found;
  }

  Json describe_document() const {
    Json found = Json::Object{{"document", document_}};
    describe(parts_.empty() ? TracedPart() : parts_.front(), 0, found);
    Json::Array listed;
    for (const TracedPart& part : parts_) {
      listed.emplace_back(Json::Object{{"token", part.begin}, {"tokens", part.end - part.begin}});
      describe(part, 0, listed.back());
    }
    found.set("parts", listed);
    return found;
  }

 private:
  std::vector<uint64_t> read_boundaries(const StoredDataset& dataset) const {
    const DatasetReader layer(dataset.open(kBoundariesLayer).prefix);
    const DocumentExtent extent = find_document(layer, document_);
    std::vector<int64_t> values;
    layer.read_ids({extent.offset, uint32_t(extent.size / size_of(layer.layout().type))}, values);
    return {values.begin(), values.end()};
  }

  static void describe(const TracedPart& part, uint64_t ids_in, Json& object) {
    part.origin.describe(object);
    object.set("offset", part.knows_offset ? Json(part.origin.offset + ids_in) : Json());
  }

  uint64_t document_;
  DocumentExtent extent_;
  Buffer<char> entries_;
  std::vector<TracedPart> parts_;
};

void check_is_within(uint64_t number, uint64_t count, std::string_view noun) {
  if (number >= count)
    throw UsageError("there is no {0} {1}: the dataset has {2}, counted from 0", noun, number,
                     count);
}

}  // namespace

Json locate_token(const StoredDataset& dataset, uint64_t token) {
  const DatasetReader reader(dataset.prefix);
  check_is_within(token, dataset.ids(), "token");
  const uint64_t offset = token * size_of(dataset.layout.type);
  const uint64_t after = find_document_after(reader, offset);
  if (after == 0) reader.fail_size(0);
  Json found = Tracer(dataset, reader, after - 1).describe_token(token);
  std::vector<int64_t> id;
  reader.read_ids({offset, 1}, id);
  found.set("id", id[0]);
  return found;
}

Json locate_document(const StoredDataset& dataset, uint64_t document) {
  const DatasetReader reader(dataset.prefix);
  check_is_within(document, dataset.layout.documents, "document");
  return Tracer(dataset, reader, document).describe_document();
}

}  // namespace tokmill
