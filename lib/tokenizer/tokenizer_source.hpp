#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "formats/base/json.hpp"
#include "lib/io/hub.hpp"
#include "lib/tokenizer/tokenizer.hpp"

namespace tokmill {

/// What `-t` names: a file, a model's folder, a model on the hub, or the built-in `bytes`.
class TokenizerSource {
 public:
  /// Changes what was read, given the tokenizer_config.json, before it is put to use.
  using Adjust = std::function<void(TokenizerSpec&, const Json& config)>;

  /// Finds the files, downloading them if need be, and reads them. `pattern` is the split regex for
  /// a file that holds none. Throws an Error that names the file and its fault.
  explicit TokenizerSource(const std::string& name, const std::string& pattern = "",
                           const Adjust& adjust = nullptr);

  const Tokenizer& tokenizer() const { return *tokenizer_; }

  /// A name that finds it again from any folder.
  const std::string& name() const { return name_; }
  /// Of the main file. Empty for `bytes`.
  const std::string& path() const { return path_; }
  /// A hash of everything that was read.
  std::string fingerprint() const;
  /// For a manifest.
  Json describe() const;

  /// The tokenizer's own end token. Throws an Error that lists the candidates if that is not clear.
  std::string find_eos();

 private:
  std::string find_main_file();
  std::optional<std::string> sibling(std::string_view file);
  Json read_config();
  Buffer<char> read(const std::string& path);
  TokenizerSpec read_spec(const std::string& path);

  std::string name_;
  std::string path_;
  std::string pattern_;
  std::string folder_;
  std::optional<HubModel> hub_;
  uint64_t hash_ = 0;
  std::unique_ptr<Tokenizer> tokenizer_;
};

}  // namespace tokmill
