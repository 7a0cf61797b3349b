#include "lib/io/remote/read_ahead.hpp"

#include <system_error>

namespace tokmill {
namespace {

class SourceWithoutRanges final : public Source {
 public:
  explicit SourceWithoutRanges(std::shared_ptr<const RemoteFile> file) : file_(std::move(file)) {}

  const std::string& name() const override { return file_->name(); }
  uint64_t size() const override { return file_->facts().size.value_or(0); }
  void read_at(uint64_t /*offset*/, std::span<char> /*to*/) const override {
    throw Error("{}: its server gives no ranges", name());
  }
  std::unique_ptr<Stream> stream() const override { return download_stream(file_); }

 private:
  std::shared_ptr<const RemoteFile> file_;
};

}  // namespace

class ReadAhead::Reading final : public Source {
 public:
  /// Without an `owner` it is a preview, which leaves what it reads ahead.
  Reading(ReadAhead& all, size_t file, std::shared_ptr<ReadAhead> owner)
      : all_(all), file_(file), owner_(std::move(owner)) {}
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
  ~Reading() override {
    if (owner_ != nullptr) all_.close(file_);
  }

  const std::string& name() const override { return all_.plans_[file_].file->name(); }
  uint64_t size() const override { return all_.plans_[file_].file->facts().size.value_or(0); }
  void read_at(uint64_t offset, std::span<char> to) const override {
    if (offset > size() || to.size() > size() - offset)
      throw Error("{}: the file ends before byte {}", name(), offset + to.size());
    all_.read_at(file_, offset, to, owner_ == nullptr);
  }
  std::unique_ptr<Stream> stream() const override {
    return range_stream(shared_from_this(), 0, size());
  }
  void will_read(std::span<const ByteRange> ranges) const override {
    all_.will_read(file_, ranges);
  }

 private:
  ReadAhead& all_;
  size_t file_;
  std::shared_ptr<ReadAhead> owner_;
};

ReadAhead::Limits ReadAhead::Limits::for_threads(unsigned threads) {
  return {.helpers = std::clamp<size_t>(threads, 32, 128),
          .ahead = (36 + 2 * uint64_t{threads}) << 20};
}

ReadAhead::ReadAhead(std::vector<Plan> plans, Limits limits)
    : plans_(std::move(plans)), limits_(limits), files_(plans_.size()) {
  const MutexLock lock(mutex_);
  for (size_t file = 0; file < plans_.size(); ++file) {
    set_plan(file, plans_[file].ranges);
    if (plans_[file].find_ranges) to_preview_.insert(file);
  }
  try {
    while (helpers_.size() < limits.helpers) helpers_.emplace_back([this] { help(); });
  } catch (const std::system_error&) {
    return;  // It works with any number of them.
  }
}

ReadAhead::~ReadAhead() {
  const MutexLock lock(mutex_);
  is_ending_ = true;
  for (const auto& [spot, piece] : pieces_) piece->is_unwanted = true;
  work_.notify_all();
}

SharedSource ReadAhead::open(size_t file) {
  SharedSource source = std::make_shared<Reading>(*this, file, shared_from_this());
  const MutexLock lock(mutex_);
  ++files_[file].sources;
  files_[file].was_opened = true;
  to_preview_.erase(file);
  return source;
}

void ReadAhead::close(size_t file) {
  const MutexLock lock(mutex_);
  --files_[file].sources;
  if (files_[file].sources > 0) return;
  set_plan(file, {});
  while (true) {
    const auto first = pieces_.lower_bound({file, 0});
    if (first == pieces_.end() || first->first.first != file) break;
    drop(SharedPiece(first->second));
  }
}

void ReadAhead::will_read(size_t file, std::span<const ByteRange> ranges) {
  const MutexLock lock(mutex_);
  set_plan(file, ranges);
}

void ReadAhead::set_plan(size_t file, std::span<const ByteRange> ranges) {
  const uint64_t size = plans_[file].file->facts().size.value_or(0);
  for (Wishes* bytes : {&planned_, &wishes_}) {
    bytes->remove({file, 0}, UINT64_MAX);
    for (const ByteRange range : ranges) {
      if (range.begin < std::min(range.end, size))
        bytes->add({file, range.begin}, std::min(range.end, size));
    }
  }
  const auto end = pieces_.lower_bound({file + 1, 0});
  for (auto piece = pieces_.lower_bound({file, 0}); piece != end; ++piece)
    wishes_.remove(piece->first, piece->second->end());
  work_.notify_one();
}

void ReadAhead::read_at(size_t file, uint64_t offset, std::span<char> to, bool is_preview) {
  while (!to.empty()) {
    const SharedPiece piece = obtain({file, offset}, to.size(), is_preview);
    const size_t size = view(piece->bytes).copy(to.data(), to.size(), offset - piece->begin.second);
    --piece->readers;
    offset += size;
    to = to.subspan(size);
  }
}

/// The piece that has the spot, once it has arrived. The caller counts among its readers.
ReadAhead::SharedPiece ReadAhead::obtain(Spot spot, uint64_t wanted, bool is_preview) {
  const MutexLock lock(mutex_);
  SharedPiece piece = find(spot);
  if (piece != nullptr) ++piece->readers;
  if (piece == nullptr) piece = fetch(spot, wanted);
  while (!piece->has_arrived) mutex_.wait(arrival_);
  if (piece->failure) std::rethrow_exception(piece->failure);
  if (!is_preview && !piece->is_unwanted)
    note_reading(piece, std::min(wanted, piece->end() - spot.second));
  return piece;
}

ReadAhead::SharedPiece ReadAhead::find(Spot spot) const {
  const auto later = pieces_.upper_bound(spot);
  if (later == pieces_.begin()) return nullptr;
  const SharedPiece& piece = std::prev(later)->second;
  return piece->begin.first == spot.first && spot.second < piece->end() ? piece : nullptr;
}

/// Reads that no plan has foreseen get pieces that double for as long as they go on in order.
uint64_t ReadAhead::choose_end(Spot spot, uint64_t wanted) {
  constexpr uint64_t kLeast = uint64_t{16} << 10;
  constexpr uint64_t kLongestSkip = uint64_t{256} << 10;
  const auto [file, offset] = spot;
  uint64_t limit = std::min(offset + limits_.piece, plans_[file].file->facts().size.value_or(0));
  const auto later = pieces_.upper_bound(spot);
  if (later != pieces_.end() && later->first.first == file)
    limit = std::min(limit, later->first.second);
  // What was planned may be needed again: a huge record is read by its chunk, and by those in it.
  for (const Wishes* bytes : {&wishes_, &planned_}) {
    if (const std::optional<uint64_t> end = bytes->end_of(spot)) return std::min(limit, *end);
  }

  ByteRange& last = files_[file].last_unplanned;
  const bool goes_on = offset >= last.end && offset - last.end <= kLongestSkip;
  const uint64_t size = std::max({wanted, kLeast, goes_on ? 2 * (last.end - last.begin) : 0});
  last = {offset, std::min(limit, offset + size)};
  return last.end;
}

/// Gives up the lock while it waits. The caller counts among the piece's readers.
ReadAhead::SharedPiece ReadAhead::fetch(Spot spot, uint64_t wanted) {
  auto piece = std::make_shared<Piece>();
  piece->begin = spot;
  piece->readers = 1;
  piece->size = choose_end(spot, wanted) - spot.second;
  piece->is_unwanted = is_ending_;
  if (2 * piece->size > limits_.piece && !spare_.empty()) {
    piece->bytes = std::move(spare_.back());
    spare_.pop_back();
  }
  pieces_[spot] = piece;
  wishes_.remove(spot, piece->end());
  weight_ahead_ += piece->weight();
  work_.notify_one();

  std::exception_ptr failure = files_[spot.first].failure;
  mutex_.unlock();
  try {
    const auto take = [&](std::string_view bytes) { piece->bytes.append(bytes); };
    piece->bytes.reserve(piece->size + 1);
    if (!failure)
      plans_[spot.first].file->fetch(spot.second, piece->end(), take, &piece->is_unwanted);
  } catch (...) {
    failure = std::current_exception();
  }
  mutex_.lock();
  if (!piece->is_unwanted && failure) files_[spot.first].failure = failure;
  piece->failure = failure;
  piece->has_arrived = true;
  arrival_.notify_all();
  return piece;
}

void ReadAhead::note_reading(const SharedPiece& piece, uint64_t size) {
  const bool was_ahead = piece->bytes_read == 0;
  piece->bytes_read += size;
  ++uses_;
  piece->last_use = uses_;
  if (!was_ahead) return;
  weight_ahead_ -= piece->weight();
  begun_.push_back(piece);
  if (limits_.helpers > 0) urgent_.emplace_back(piece->begin.first, piece->end());
  work_.notify_one();
  make_room();
}

/// Keeps those that were used last. Neighbouring reads overlap, so some that are spent stay too.
void ReadAhead::make_room() {
  const uint64_t room_for_spent = 3 * limits_.piece;
  const uint64_t room = std::max(limits_.ahead, 2 * room_for_spent);
  std::vector<SharedPiece> by_use = begun_;
  std::ranges::sort(by_use, std::greater(), &Piece::last_use);
  uint64_t kept = 0;
  uint64_t spent = 0;
  for (const SharedPiece& piece : by_use) {
    const bool is_spent = piece->bytes_read >= piece->size;
    if (kept >= room || (is_spent && spent >= room_for_spent)) {
      drop(piece);
    } else {
      kept += piece->weight();
      spent += is_spent ? piece->weight() : 0;
    }
  }
}

void ReadAhead::drop(const SharedPiece& piece) {
  constexpr size_t kMostSpare = 4;
  piece->is_unwanted = true;
  pieces_.erase(piece->begin);
  if (piece->bytes_read == 0) weight_ahead_ -= piece->weight();
  std::erase(begun_, piece);
  work_.notify_one();
  if (piece->readers > 0 || 2 * piece->size <= limits_.piece || spare_.size() == kMostSpare) return;
  piece->bytes.clear();
  spare_.push_back(std::move(piece->bytes));
}

void ReadAhead::help() {
  const MutexLock lock(mutex_);
  while (!is_ending_) {
    if (!help_once()) mutex_.wait(work_);
  }
}

/// False if there is nothing to do.
bool ReadAhead::help_once() {
  if (!urgent_.empty()) {
    const Spot spot = urgent_.front();
    urgent_.pop_front();
    if (wishes_.end_of(spot)) --fetch(spot, 0)->readers;
    return true;
  }
  if (weight_ahead_ >= limits_.ahead) return false;
  const std::optional<Spot> wish = wishes_.first();
  if (!to_preview_.empty() && (!wish || *to_preview_.begin() < wish->first)) {
    preview(to_preview_.extract(to_preview_.begin()).value());
    return true;
  }
  if (wish) --fetch(*wish, 0)->readers;
  return wish.has_value();
}

/// Gives up the lock while it reads.
void ReadAhead::preview(size_t file) {
  // So that what is found out about the next few files has room before later ones take it.
  const uint64_t reserved = limits_.piece;
  weight_ahead_ += reserved;
  work_.notify_one();
  std::vector<ByteRange> ranges;
  mutex_.unlock();
  try {
    ranges = plans_[file].find_ranges(std::make_shared<Reading>(*this, file, nullptr));
  } catch (const std::exception&) {
    ranges.clear();  // Its reader will meet the same failure, and at the right time.
  }
  mutex_.lock();
  weight_ahead_ -= reserved;
  if (!files_[file].was_opened) set_plan(file, ranges);
}

SharedSource remote_source(std::shared_ptr<const RemoteFile> file) {
  if (!file->facts().has_ranges) return std::make_shared<SourceWithoutRanges>(std::move(file));
  return std::make_shared<ReadAhead>(std::vector<ReadAhead::Plan>{{std::move(file)}},
                                     ReadAhead::Limits())
      ->open(0);
}

}  // namespace tokmill
