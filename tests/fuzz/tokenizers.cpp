#include <filesystem>

#include "lib/encode/token_batch.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"
#include "tests/fuzz/targets.hpp"

namespace tokmill::fuzz {
namespace {

/// A tokenizer that loads must also work.
void load_and_use(const TokenizerChoice& choice) {
  const TokenizerSource source(choice, {});
  const Buffer<char> text(std::string_view(" The ab, abc 12\n\u4E2D\u00E9  <s>x"));
  Buffer<TokenId> ids;
  Buffer<Offsets> offsets;
  PlainEncoder(source.tokenizer(), SpecialTokens::kMatch)
      .encode(view(text), Start::kDocument, ids, &offsets);
  require(offsets.size() == ids.size(), "each id has a span");
  for (const TokenId id : ids)
    require(id < source.tokenizer().vocabulary_size(), "ids are in range");
  std::string decoded;
  source.tokenizer().decode(ids, decoded);
}

}  // namespace

/// The first byte chooses the file's name.
void tokenizers(std::string_view bytes) {
  if (bytes.empty()) return;
  constexpr const char* kNames[] = {"tokenizer.json", "a.model", "a.tiktoken", "vocab.txt",
                                    "tekken.json"};
  const size_t kind = uint8_t(bytes[0]) % std::size(kNames);
  load_and_use({scratch_file(kNames[kind], bytes.substr(1)), kind == 2 ? "\\S+|\\s+" : ""});
}

/// Only a checksum stands for the values in an image, but no size in it may lead out of it.
void images(std::string_view bytes) {
  alignas(TableStore::kAlignment) static std::array<char, 4096> aligned;
  const size_t size = bytes.copy(aligned.data(), aligned.size());
  TableStore store = TableStore::replaying({{aligned.data(), size}, nullptr});
  using Value = std::variant<std::string, std::optional<uint64_t>, Frozen<uint32_t>>;
  for (const Value& value : store.next<std::vector<Value>>()) {
    const auto* array = std::get_if<Frozen<uint32_t>>(&value);
    if (array == nullptr) continue;
    require(bytes_of(*array).end() <= aligned.data() + size, "an array is within the image");
  }
}

/// The files of a model's folder, with the byte 0xFF between them. Those that are empty are absent.
void models(std::string_view bytes) {
  std::filesystem::path path;
  for (const char* name :
       {"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json",
        "tokenizer.json", "tokenizer.model", "spiece.model", "vocab.txt"}) {
    const std::string_view contents = bytes.substr(0, bytes.find('\xFF'));
    bytes.remove_prefix(std::min(contents.size() + 1, bytes.size()));
    path = scratch_file(name, contents);
    if (contents.empty()) std::filesystem::remove(path);
  }
  load_and_use({path.parent_path()});
}

}  // namespace tokmill::fuzz
