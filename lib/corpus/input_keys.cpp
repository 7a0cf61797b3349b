#include "lib/corpus/input_keys.hpp"

#include "formats/base/bytes.hpp"
#include "lib/corpus/detection.hpp"
#include "lib/io/parallel.hpp"
#include "lib/io/remote/remote_file.hpp"

namespace tokmill {
namespace {

/// As much of its name as its version needs beside it. The last part tells the format.
std::string place_of(const Input& input) {
  const bool is_on_hub = input.remote != nullptr && !input.remote->facts().commit.empty();
  if (is_on_hub || !input.content_hash.empty()) return input.path.substr(input.path.rfind('/') + 1);
  return input.remote != nullptr ? input.path : absolute_path(input.path);
}

std::string key_of_input(const Input& input, bool has_names) {
  std::string facts = fmt::format("{} {} {} {}", input.status.size, input.version(),
                                  input.role == Input::Role::kIgnored, place_of(input));
  if (has_names) facts.append(1, '\0').append(input.path);
  // An archive's company bears on which of its members are read.
  if (is_named_archive(input.path))
    facts += fmt::format(" {} {}", input.in_folder, input.role == Input::Role::kSuspect);
  std::string key = fmt::format("{:016x}", hash_bytes(facts));
  if (input.begin > 0 || input.end) key += fmt::format("@{}-{}", input.begin, input.limit());
  return key;
}

}  // namespace

void hash_contents(std::span<Input> inputs, unsigned threads) {
  in_parallel(inputs.size(), threads, [&](size_t i) {
    Input& input = inputs[i];
    if (input.remote != nullptr || !input.status.is_regular) return;
    uint64_t hash = 0;
    if (input.is_read()) {
      const File file(input.path);
      read_in_blocks(file, 0, input.status.size,
                     [&](std::string_view bytes) { hash = hash_bytes(bytes, hash); });
    }
    input.content_hash = spell_hash(hash);
  });
}

std::vector<std::string> keys_of(std::span<const Input> inputs, bool has_names) {
  assert(have_versions(inputs));
  std::vector<std::string> keys;
  keys.reserve(inputs.size());
  for (const Input& input : inputs) keys.push_back(key_of_input(input, has_names));
  return keys;
}

}  // namespace tokmill
