#include "lib/tokenizer/compiled_tokenizer.hpp"

#include <filesystem>

#include "lib/os/build_id.hpp"
#include "lib/tokenizer/spec_loader.hpp"

namespace tokmill {

CompiledTokenizer::CompiledTokenizer(const TokenizerChoice& choice, const Kernel& kernel,
                                     ModelFiles& files, const RunOptions& run)
    : files_(files), run_(run), cache_(FileCache::of_user(run)) {
  if (cache_ && !build_id().empty()) key_ = find_key(choice, kernel);
}

std::optional<uint64_t> CompiledTokenizer::find_key(const TokenizerChoice& choice,
                                                    const Kernel& kernel) {
  // A model's name can choose its class, and is in its warnings. A file's name only tells its kind.
  const bool is_model = files_.named_file().empty();
  TokenizerChoice keyed = choice;
  if (!is_model && !choice.rules && !choice.usual_rules)
    keyed.name = std::filesystem::path(choice.name).filename();
  if (is_model) keyed.name = (std::filesystem::path(choice.name) / "").lexically_normal();
  TableStore parts = TableStore::recording();
  parts.add(build_id());
  parts.add(keyed);
  parts.add(kernel.is_plain);
  parts.add(is_model);
  for (const std::string& name : chief_files(choice, files_)) {
    const std::optional<Consulted>& file = peek(name);
    if (!file) return std::nullopt;
    parts.add(*file);
  }
  return hash_bytes(parts.recorded());
}

const std::optional<ModelFiles::Consulted>& CompiledTokenizer::peek(const std::string& name) {
  if (!peeked_.contains(name)) peeked_[name] = files_.peek(name);
  return peeked_[name];
}

bool CompiledTokenizer::is_unchanged(const Consulted& file) {
  const std::optional<Consulted>& now = peek(file.name);
  return now && now->exists == file.exists && (!file.hash || now->hash == file.hash);
}

std::optional<TableStore> CompiledTokenizer::find() {
  std::optional<Frozen<char>> image = key_ ? cache_->find(*key_) : std::nullopt;
  if (!image) return std::nullopt;
  TableStore store = TableStore::replaying(std::move(*image));
  for (const Consulted& file : store.next<std::vector<Consulted>>()) {
    if (!is_unchanged(file)) return std::nullopt;
  }
  run_.detail("mapped " + cache_->path_of(*key_));
  return store;
}

TableStore CompiledTokenizer::begin() {
  if (key_ && (!files_.describe_unread().empty() || !cache_->prepare())) key_.reset();
  if (!key_) return {};
  TableStore store = TableStore::recording();
  store.add(files_.consulted());
  return store;
}

void CompiledTokenizer::finish(const TableStore& store) const {
  if (key_) cache_->add(*key_, store.recorded());
}

}  // namespace tokmill
