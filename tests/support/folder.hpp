#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

#include "lib/os/file.hpp"

namespace tokmill::test {

/// A folder that lasts as long as the object.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& parent = std::filesystem::temp_directory_path())
      : path_(parent / "tokmill-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

  std::string write(std::string_view name, std::string_view contents) const {
    create_folder(std::filesystem::path(*this / name).parent_path());
    std::ofstream(*this / name, std::ios::binary) << contents;
    return *this / name;
  }
  std::string read(std::string_view name) const {
    return std::string(view(read_file(*this / name)));
  }

 private:
  std::string path_;
};

}  // namespace tokmill::test
