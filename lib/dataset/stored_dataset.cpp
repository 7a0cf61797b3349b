#include "lib/dataset/stored_dataset.hpp"

#include "formats/base/error.hpp"
#include "formats/dataset/flat.hpp"

namespace tokmill {

StoredDataset::StoredDataset(const std::string& path)
    : prefix(prefix_of(path)), manifest(read_manifest(prefix)) {
  if (manifest && !has_index(format_of(*manifest))) {
    find_flat_parts();
    return;
  }
  const DatasetReader reader(prefix);
  layout = reader.layout();
  parts.push_back({prefix + ".bin", 0, reader.data_size()});
  if (!manifest) return;
  take_sums(*manifest, "");
  for (const Layer& layer : kLayers) {
    if (manifest->find(layer.stem() + ".idx") != nullptr) layers.push_back(layer);
  }
}

void StoredDataset::take_sums(const Manifest& from, const std::string& stem) {
  if (const Manifest::Output* data = from.find(stem + ".bin")) parts[0].crc32 = data->crc32;
  if (const Manifest::Output* index = from.find(stem + ".idx")) index_crc32 = index->crc32;
}

void StoredDataset::find_flat_parts() {
  layout = {format_of(*manifest), with_place(prefix + std::string(Manifest::kSuffix), [&] {
              return id_type_named(manifest->options.at("dtype").string());
            })};
  check_sizes();
  if (is_foreign(layout.format)) return;
  const size_t header = header_size(layout.format);
  for (const Manifest::Output& output : manifest->outputs) {
    const File file(prefix + output.suffix);
    const uint64_t size = output.size - std::min(header, output.size);
    std::string head(header, '\0');
    file.read_at(0, head);
    if (size % size_of(layout.type) != 0 ||
        head != flat_header(layout.format, layout.type, size / size_of(layout.type)))
      throw Error("{}: its header does not fit its {} bytes of {} ids", file.name(), size,
                  name_of(layout.type));
    // A CRC is linear, so the header's share of it can be taken out.
    Checksum share = Checksum::of(head);
    share.append(Checksum{0, size});
    parts.push_back({file.name(), header, size, output.crc32 ^ share.crc32});
  }
}

StoredDataset StoredDataset::open(const Layer& layer) const {
  assert(has(layer));
  if (layer == kIdsLayer) return *this;
  const std::string stem = layer.stem();
  StoredDataset found(prefix + stem);
  if (found.layout.sequences != layout.sequences || found.layout.documents != layout.documents ||
      !has_index(found.layout.format))
    throw Error("{}.idx has {} sequences in {} documents, but {}.idx has {} in {}", found.prefix,
                found.layout.sequences, found.layout.documents, prefix, layout.sequences,
                layout.documents);
  found.take_sums(*manifest, stem);
  return found;
}

uint64_t StoredDataset::ids() const {
  if (is_foreign(layout.format)) return manifest->counts["tokens"].count_or(0);
  uint64_t size = 0;
  for (const Part& part : parts) size += part.size;
  return size / size_of(layout.type);
}

uint64_t StoredDataset::vocabulary_size() const {
  return manifest ? manifest->tokenizer["vocabulary_size"].count_or(0) : 0;
}

void StoredDataset::check_sizes() const {
  if (!manifest) return;
  for (const Manifest::Output& output : manifest->outputs) {
    const std::string path = prefix + output.suffix;
    if (const uint64_t size = File(path).status().size; size != output.size)
      throw Error("{}: its size is {} bytes, but the manifest says {}", path, size, output.size);
  }
}

void StoredDataset::check_index_sum(unsigned threads) const {
  const std::string path = prefix + ".idx";
  if (index_crc32) check_sum({path, 0, 0, index_crc32}, Checksum::of(File(path), threads));
}

void check_sum(const StoredDataset::Part& part, Checksum found) {
  if (part.crc32.value_or(found.crc32) != found.crc32)
    throw Error("{}: its checksum is not the manifest's; the file is damaged, or was changed",
                part.path);
}

}  // namespace tokmill
