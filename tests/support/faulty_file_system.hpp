#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>

#include "formats/base/error.hpp"
#include "lib/os/file.hpp"
#include "lib/os/file_system.hpp"
#include "tests/support/random.hpp"

namespace tokmill::test {

/// The real file system without its syncs, for one folder. It fails one operation, or as in a power
/// cut all from that one on, and remembers what had been synced by then.
class FaultyFileSystem final : public FileSystem {
 public:
  enum class Fault {
    kOnce,
    kPowerCut,
    kRead,     ///< Once, and only reads are counted.
    kPublish,  ///< Only renames of outputs are counted, and all fail from that one on.
  };

  explicit FaultyFileSystem(int failing = INT32_MAX, Fault fault = Fault::kOnce)
      : countdown_(failing), fault_(fault) {}

  bool has_failed() const { return countdown_ < 0; }

  /// Takes the folder's files as they are to be on disk.
  void adopt(const std::string& folder) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      const std::string contents(view(read_file(entry.path())));
      names_[entry.path()] = std::make_shared<Contents>(Contents{contents, contents});
    }
    synced_names_ = names_;
  }

  /// Rewrites the folder with what was synced, and a random part of the other changes.
  void lose_unsynced(const std::string& folder, Random& random) const {
    Names names = synced_names_;
    for (const auto& change : unsynced_changes_) {
      if (random.one_in(2)) change(names);
    }
    std::filesystem::remove_all(folder);
    create_folder(folder);
    for (const auto& [path, contents] : names) {
      std::string kept = random.one_in(4) ? contents->written : contents->synced;
      if (random.one_in(4)) kept.resize(contents->written.size());
      create_folder(std::filesystem::path(path).parent_path());
      std::ofstream(path, std::ios::binary) << kept;
    }
  }

  std::unique_ptr<OutputFile> open(const std::string& path) override {
    const auto lock = step();
    auto file = real_file_system().open(path);
    if (!names_.contains(path))
      change([path, contents = std::make_shared<Contents>()](Names& names) {
        names[path] = contents;
      });
    return std::make_unique<Wrapped>(*this, std::move(file), names_[path]);
  }
  void rename(const std::string& from, const std::string& to) override {
    const bool publishes = !to.ends_with(".checkpoint") && !to.ends_with(".tmp");
    const auto lock = step(publishes ? Fault::kPublish : Fault::kOnce);
    real_file_system().rename(from, to);
    change([from, to, contents = names_[from]](Names& names) {
      names.erase(from);
      names[to] = contents;
    });
  }
  void remove(const std::string& path) override {
    const auto lock = step();
    real_file_system().remove(path);
    change([path](Names& names) { names.erase(path); });
  }
  void sync_folder(const std::string& /*path*/) override {
    const auto lock = step();
    synced_names_ = names_;
    unsynced_changes_.clear();
  }

 private:
  struct Contents {
    std::string written;
    std::string synced;
  };
  using Names = std::map<std::string, std::shared_ptr<Contents>>;

  struct Wrapped final : OutputFile {
    Wrapped(FaultyFileSystem& system, std::unique_ptr<OutputFile> real,
            std::shared_ptr<Contents> copy)
        : owner(system), file(std::move(real)), contents(std::move(copy)) {}

    void write_at(uint64_t offset, std::string_view bytes) override {
      const auto lock = owner.step();
      file->write_at(offset, bytes);
      if (bytes.empty()) return;
      contents->written.resize(std::max(contents->written.size(), offset + bytes.size()));
      contents->written.replace(offset, bytes.size(), bytes);
    }
    /// Leaves the file longer, as the real one may.
    void write_among_others(uint64_t offset, std::string_view bytes) override {
      write_at(offset, bytes);
      const std::lock_guard lock(owner.mutex_);
      if (contents->written.size() > offset + bytes.size()) return;
      contents->written.resize(offset + bytes.size() + 100);
      file->truncate(contents->written.size());
    }
    void read_at(uint64_t offset, std::span<char> to) override {
      const auto lock = owner.step(Fault::kRead);
      file->read_at(offset, to);
    }
    void truncate(uint64_t size) override {
      const auto lock = owner.step();
      file->truncate(size);
      contents->written.resize(size);
    }
    void sync() override {
      const auto lock = owner.step();
      contents->synced = contents->written;
    }

    FaultyFileSystem& owner;
    std::unique_ptr<OutputFile> file;
    std::shared_ptr<Contents> contents;
  };

  /// `special` is the narrower fault, if any, that this operation can have.
  std::unique_lock<std::mutex> step(Fault special = Fault::kOnce) {
    std::unique_lock lock(mutex_);
    const bool counts = fault_ == Fault::kOnce || fault_ == Fault::kPowerCut || fault_ == special;
    if (!counts) return lock;
    --countdown_;
    const bool lasts = fault_ == Fault::kPowerCut || fault_ == Fault::kPublish;
    if (countdown_ == -1 || (countdown_ < 0 && lasts)) throw IoError("the device has failed");
    return lock;
  }

  void change(const std::function<void(Names&)>& apply) {
    apply(names_);
    unsynced_changes_.push_back(apply);
  }

  std::mutex mutex_;
  int countdown_;
  Fault fault_;
  Names names_;
  Names synced_names_;
  std::vector<std::function<void(Names&)>> unsynced_changes_;
};

}  // namespace tokmill::test
