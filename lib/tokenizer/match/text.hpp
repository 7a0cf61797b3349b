#pragma once

#include <cstdint>
#include <string_view>

#include "formats/base/buffer.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill {

/// Half-open, in bytes or in characters. Texts are shorter than 4 GiB.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  bool operator==(const Span&) const = default;
};

inline std::string_view slice(std::string_view text, Span span) {
  return {text.data() + span.begin, span.size()};
}

/// What lies before a text. Prefixes and stripping apply only where something begins.
enum class Start : uint8_t {
  kDocument,   ///< Nothing.
  kSegment,    ///< An added token, or the end of a piece.
  kContinued,  ///< More of the same text, which was cut at a seam.
};

/// The two characters around a possible cut.
struct Seam {
  char32_t left;
  char32_t right;
  /// What follows the right one, if anything, is known to be ASCII, and so no combining mark.
  bool ascii_follows = false;

  bool operator==(const Seam&) const = default;
};

/// Any character of one set, followed by any of another.
struct Neighbours {
  unicode::Ranges left;
  unicode::Ranges right;
};

/// Valid UTF-8, followed by kPadding readable bytes.
struct Text {
  std::string_view bytes;
  /// For each byte, the characters of the document that it came from. Null when nobody asks.
  const Span* origins = nullptr;

  Text part(Span span) const {
    return {slice(bytes, span), origins != nullptr ? origins + span.begin : nullptr};
  }
};

/// Reusable room for a rewritten Text.
struct TextBuffer {
  Buffer<char> bytes;
  Buffer<Span> origins;
  /// Set by a step whose origins have fallen behind for the rest of the text. No step clears it.
  bool has_lagged = false;
};

/// Writes a changed copy of a text. A cursor moves over the source, and each new character takes
/// its origin from there, by the rules of Hugging Face's NormalizedString.
class Rewriter {
 public:
  Rewriter(Text source, TextBuffer& out) : source_(source), out_(out) {
    out_.bytes.clear();
    out_.bytes.room_for(source.bytes.size());
    out_.origins.clear();
  }

  /// Each character of `text` stands for the next one of the source.
  void keep(std::string_view text) {
    out_.bytes.append(text);
    if (source_.origins != nullptr) track_kept(text);
  }
  /// `text` is new, and belongs to the character before the cursor.
  void insert(std::string_view text) {
    out_.bytes.append(text);
    if (source_.origins != nullptr) track(text.size(), origin_before());
  }
  /// `text` is new, and belongs to the character at the cursor.
  void prepend(std::string_view text) {
    out_.bytes.append(text);
    if (source_.origins != nullptr) track(text.size(), origin_here());
  }
  /// Passes over source characters.
  void drop(size_t characters);
  /// Moves the cursor to a byte of the source.
  void seek(size_t offset) { cursor_ = offset; }
  /// `replacement` stands for `characters` of the source, one for one as far as that goes.
  void replace(size_t characters, std::string_view replacement);

  /// Takes back the last bytes written.
  void unwrite(size_t bytes) {
    out_.bytes.resize(size() - bytes);
    if (source_.origins != nullptr) out_.origins.resize(size());
  }

  size_t size() const { return out_.bytes.size(); }
  Text text() const {
    return {view(out_.bytes), source_.origins != nullptr ? out_.origins.data() : nullptr};
  }

 private:
  Span origin_here() const { return source_.origins[std::min(cursor_, source_.bytes.size() - 1)]; }
  Span origin_before() const;
  void track(size_t bytes, Span origin);
  void track_kept(std::string_view text);

  Text source_;
  TextBuffer& out_;
  size_t cursor_ = 0;  // Kept up only when there are origins.
};

}  // namespace tokmill
