#include <array>
#include <vector>

#include "formats/base/bytes.hpp"
#include "lib/tokenizer/models/merging.hpp"

namespace tokmill {
namespace {

/// A piece whose atoms are given as ids.
struct IdText {
  std::span<const TokenId> elements;

  TokenId id_at(size_t i) const { return elements[i]; }
  void load(size_t from, size_t size, ShortPiece& out) const {
    out.assign(elements.subspan(from, size));
  }
};

/// One whose atoms are its bytes.
struct ByteText {
  std::span<const char> elements;
  const ByteAtoms& atoms;

  TokenId id_at(size_t i) const { return atoms.ids()[uint8_t(elements[i])]; }
  void load(size_t from, size_t size, ShortPiece& out) const {
    atoms.load({&elements[from], size}, out);
  }
};

/// The encoding of a stretch, taken by itself.
struct Window {
  Buffer<TokenId> ids;
  Buffer<uint32_t> starts;  // From the stretch's own start.
  std::string_view text;    // The stretch's elements.

  void clear() {
    ids.clear();
    starts.clear();
  }
  void take(const ShortPiece& piece) {
    TokenId* id = ids.room_for(ShortPiece::kMostAtoms);
    uint32_t* start = starts.room_for(ShortPiece::kMostAtoms);
    piece.for_each_token([&](TokenId token, uint32_t at) {
      *id++ = token;
      *start++ = at;
    });
    ids.set_end(id);
    starts.set_end(start);
  }
};

/// The encoding of a stretch that grows. Each step reopens the last few tokens and encodes them
/// with more text. If the first of them comes out as it was, it still fits the token before it, and
/// the two results join. If not, the next step reopens twice as many.
class Growth {
 public:
  struct Step {
    size_t from;
    size_t size;
  };

  /// It appends to `ids`.
  Growth(Buffer<TokenId>& ids, Buffer<uint32_t>& starts, size_t begin)
      : ids_(ids), starts_(starts), base_(ids.size()), begin_(begin), done_(begin) {
    starts.clear();
  }

  size_t done() const { return done_; }

  Step plan(size_t end, size_t usual_size) const {
    const size_t from = kept() > 0 ? starts_[kept()] : begin_;
    // Taking as much new text as old pays for the old.
    return {from, std::min(std::max(usual_size, 2 * (done_ - from)), end - from)};
  }

  void accept(Step step, const Window& window) {
    const size_t first = kept();
    const size_t first_end = step.from + (window.starts.size() > 1 ? window.starts[1] : step.size);
    if (first > 0 && first_end != starts_[first + 1]) {
      reopened_ *= 2;
      return;
    }
    ids_.resize(base_ + first);
    ids_.append(window.ids);
    starts_.resize(first + window.starts.size());
    for (size_t i = 0; i < window.starts.size(); ++i)
      starts_[first + i] = uint32_t(step.from + window.starts[i]);
    done_ = step.from + step.size;
    reopened_ = 2;
  }

  /// If one of the last few tokens is also one of the `later` stretch's, both rows have fitting
  /// neighbours for it, and this goes on as the later one does.
  void try_to_join(const Growth& later) {
    constexpr size_t kTried = 6;
    if (done_ >= later.done_) return;
    for (size_t i = starts_.size() - std::min(starts_.size(), kTried); i + 1 < starts_.size();
         ++i) {
      const uint32_t* same =
          std::lower_bound(later.starts_.begin(), later.starts_.end(), starts_[i]);
      if (later.starts_.end() - same < 2 || same[0] != starts_[i] || same[1] != starts_[i + 1])
        continue;
      ids_.resize(base_ + i);
      ids_.append({later.ids_.begin() + (same - later.starts_.begin()), later.ids_.end()});
      starts_.resize(i);
      starts_.append({same, later.starts_.end()});
      done_ = later.done_;
      reopened_ = 2;
      return;
    }
  }

 private:
  size_t kept() const { return starts_.size() - std::min(reopened_, starts_.size()); }

  Buffer<TokenId>& ids_;
  Buffer<uint32_t>& starts_;
  size_t base_;
  size_t begin_;
  size_t done_;
  size_t reopened_ = 2;
};

template <typename Atoms>
class LongPiece {
 public:
  LongPiece(const MergeTable& table, Atoms atoms)
      : table_(table), atoms_(atoms), size_(atoms.elements.size()) {}

  void merge(Buffer<TokenId>& ids, Buffer<uint32_t>& starts) {
    Growth whole(ids, starts, 0);
    if (size_ > 4 * kLaneSize) {
      remembered_.resize(kRemembered);
      while (size_ - whole.done() > 2 * kLaneSize) merge_lanes(whole);
    }
    while (whole.done() < size_) grow(whole, size_);
  }

 private:
  static constexpr size_t kLanes = 16;
  static constexpr size_t kLaneSize = 2048;
  static constexpr size_t kLaneWindow = 32;
  static constexpr size_t kRemembered = 64;

  /// A run of one character, or of a few, gives the same windows again and again. So a window's
  /// place follows from its text, and it is not encoded if that place holds it already.
  Window& place_for(Growth::Step step, Window& usual, bool& is_known) {
    const std::string_view text = bytes_of(atoms_.elements.subspan(step.from, step.size));
    Window& window = remembered_.empty() ? usual : remembered_[hash_bytes(text) % kRemembered];
    is_known = window.text == text;
    return window;
  }

  void grow(Growth& growth, size_t end) {
    const Growth::Step step = growth.plan(end, ShortPiece::kMostAtoms);
    bool is_known = false;
    Window& window = place_for(step, spare_, is_known);
    if (!is_known) {
      window.clear();
      window.text = bytes_of(atoms_.elements.subspan(step.from, step.size));
      if (step.size > ShortPiece::kMostAtoms) {
        copied_.resize(step.size);
        for (size_t i = 0; i < step.size; ++i) copied_[i] = atoms_.id_at(step.from + i);
        merge_by_heap(table_, copied_, window.ids, window.starts);
      } else {
        ShortPiece piece;
        atoms_.load(step.from, step.size, piece);
        ShortPiece::merge(table_, {&piece, 1});
        window.take(piece);
      }
    }
    growth.accept(step, window);
  }

  /// Encodes the next stretches side by side, so that their waits for memory overlap. The whole
  /// then grows into each only until the two agree.
  void merge_lanes(Growth& whole) {
    // Where the text repeats, one stretch is faster, and several might never agree.
    for (bool is_known = true; is_known && whole.done() < size_;) {
      for (int i = 0; i < 8 && whole.done() < size_; ++i) grow(whole, size_);
      place_for(whole.plan(size_, ShortPiece::kMostAtoms), spare_, is_known);
    }
    std::vector<Growth> lanes;
    std::vector<size_t> ends;
    for (size_t begin = whole.done(); lanes.size() < kLanes && begin < size_; begin = ends.back()) {
      lane_ids_[lanes.size()].clear();
      lanes.emplace_back(lane_ids_[lanes.size()], lane_starts_[lanes.size()], begin);
      ends.push_back(std::min(begin + kLaneSize, size_));
    }
    while (step_lanes(lanes, ends)) {
    }
    for (const Growth& lane : lanes) {
      while (whole.done() < lane.done()) {
        grow(whole, size_);
        whole.try_to_join(lane);
      }
    }
  }

  /// False once all have reached their ends.
  bool step_lanes(std::span<Growth> lanes, std::span<const size_t> ends) {
    ShortPiece pieces[kLanes];
    std::pair<Growth*, Growth::Step> waiting[kLanes];
    size_t count = 0;
    bool has_stepped = false;
    for (size_t i = 0; i < lanes.size(); ++i) {
      if (lanes[i].done() == ends[i]) continue;
      has_stepped = true;
      const Growth::Step step = lanes[i].plan(ends[i], kLaneWindow);
      if (step.size > ShortPiece::kMostAtoms) {
        grow(lanes[i], ends[i]);
      } else {
        atoms_.load(step.from, step.size, pieces[count]);
        waiting[count++] = {&lanes[i], step};
      }
    }
    ShortPiece::merge(table_, {pieces, count});
    for (size_t i = 0; i < count; ++i) {
      spare_.clear();
      spare_.take(pieces[i]);
      waiting[i].first->accept(waiting[i].second, spare_);
    }
    return has_stepped;
  }

  const MergeTable& table_;
  Atoms atoms_;
  size_t size_;
  Window spare_;
  std::vector<Window> remembered_;
  Buffer<TokenId> copied_;
  std::array<Buffer<TokenId>, kLanes> lane_ids_;
  std::array<Buffer<uint32_t>, kLanes> lane_starts_;
};

}  // namespace

void merge_long(const MergeTable& table, std::span<const TokenId> atoms, Buffer<TokenId>& ids,
                Buffer<uint32_t>& starts) {
  LongPiece(table, IdText{atoms}).merge(ids, starts);
}

void merge_long(const MergeTable& table, const ByteAtoms& atoms, std::string_view bytes,
                Buffer<TokenId>& ids, Buffer<uint32_t>& starts) {
  LongPiece(table, ByteText{bytes, atoms}).merge(ids, starts);
}

}  // namespace tokmill
