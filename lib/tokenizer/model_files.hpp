#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/tokenizer/transformers/configs.hpp"
#include "lib/io/remote/hub.hpp"

namespace tokmill {

/// The files of a model on the hub or in a folder, or those that lie beside one file.
class ModelFiles {
 public:
  static constexpr uint64_t kLargestFile = uint64_t{1} << 30;

  /// A file that a tokenizer was made from, or that would have counted had it been there.
  struct Consulted {
    std::string name;  ///< Empty for the one that was named.
    bool exists = false;
    std::optional<uint64_t> hash;  ///< If it was read.
  };

  /// A local path comes first. Throws an Error if `name` is neither that nor a name on the hub.
  ModelFiles(const std::string& name, RunOptions run);
  ModelFiles(const ModelFiles&) = delete;
  ModelFiles& operator=(const ModelFiles&) = delete;

  /// One that finds it again from any folder.
  const std::string& name() const { return name_; }
  /// The path of the file that was named. Empty if a model was.
  const std::string& named_file() const { return named_file_; }
  bool is_on_hub() const { return hub_.has_value(); }

  /// Nothing if there is no such file. Throws an Error if that cannot be known.
  std::optional<std::string> find(std::string_view file);
  /// The same, but if that cannot be known, it gives nothing, and notes the file as unread.
  std::optional<std::string> find_if_known(std::string_view file);
  /// Of the file that was named, or of one that find() gave.
  Buffer<char> read(const std::string& path);
  /// Null unless find_if_known() finds it.
  Json read_config(std::string_view file);
  transformers::Configs read_configs();

  /// All that has been looked for so far.
  const std::vector<Consulted>& consulted() const { return consulted_; }
  /// What consulted() would say of a file if it were read now. Nothing if that cannot be known, or
  /// if it is a pipe, which can be read only once.
  std::optional<Consulted> peek(const std::string& name);
  /// Of a file that has been consulted, and exists.
  const std::string& path_of(const std::string& name) const { return paths_by_name_.at(name); }
  const std::string& name_at(const std::string& path) const;

  /// The file that was named, and all that have been found so far.
  const std::vector<std::string>& paths() const { return paths_; }
  /// Names the configs that may exist and were not read, and why. Empty if there are none.
  std::string describe_unread() const;
  /// The name of a file in a local folder that ends so, if there is one.
  std::optional<std::string> find_by_ending(std::string_view ending) const;

 private:
  /// Notes it as consulted.
  HubModel::Lookup consult(std::string_view file);
  HubModel::Lookup look_up(std::string_view file);
  HubModel::Lookup look_in_folder(std::string_view file) const;

  RunOptions run_;
  std::string given_;
  std::string name_;
  std::string named_file_;
  std::string folder_;
  std::optional<HubModel> hub_;
  std::vector<std::string> paths_;
  std::map<std::string, std::string> paths_by_name_;
  std::vector<Consulted> consulted_;
  std::vector<std::string> unread_;
  std::string unread_since_;
};

}  // namespace tokmill
