#include "lib/corpus/entrances.hpp"

#include "lib/corpus/feeds.hpp"
#include "lib/corpus/text/framed_text.hpp"
#include "lib/corpus/text/plain_text.hpp"

namespace tokmill {
namespace {

uint64_t find_record(const Boundaries& boundaries, const Input& input, uint64_t from) {
  constexpr uint64_t kStep = uint64_t{64} << 10;
  const SharedSource source = input.open();
  Buffer<char> bytes;
  for (; from < input.status.size; from += kStep) {
    const uint64_t lead = std::min<uint64_t>(from, boundaries.context());
    bytes.resize(lead + std::min(input.status.size - from, kStep + boundaries.context()));
    source->read_at(from - lead, bytes);
    if (const auto found = boundaries.find(view(bytes), lead, lead + kStep))
      return from - lead + found->at;
  }
  return input.status.size;
}

std::optional<uint64_t> find_frame(const FramedText& text, uint64_t from) {
  // All machines must use the same limit. It spares each of them following one giant frame.
  constexpr uint64_t kLongestFrame = uint64_t{1} << 30;
  const uint64_t second = text.frames->find_start(0, 1, kLongestFrame);
  if (second == text.file_size) return std::nullopt;
  return from <= second ? second : text.frames->find_start(second, from, kLongestFrame);
}

}  // namespace

std::optional<uint64_t> find_entrance(const InputOptions& options, const Input& input,
                                      uint64_t from) {
  assert(from > 0);
  if (input.role == Input::Role::kIgnored || !input.can_seek()) return std::nullopt;
  const OpenedInput opened = open_feeds(options, input, {}, 0);
  if (opened.format == InputFormat::kParquet) return from;
  if (!has_boundaries(options, opened.format)) return std::nullopt;
  if (opened.feeds[0]->is_instant())
    return find_record(Boundaries(options, opened.format, nullptr), input, from);
  const std::optional<FramedText> text = FramedText::of(options, input.open(), opened);
  return text ? find_frame(*text, from) : std::nullopt;
}

uint64_t count_lines_before(const InputOptions& options, const Input& input, InputFormat format) {
  if (input.begin == 0) return 0;
  if (format == InputFormat::kParquet) return first_parquet_row(input);
  const SharedSource source = input.open();
  const std::shared_ptr<const Frames> frames = find_frames(source);
  const std::unique_ptr<Stream> before =
      frames != nullptr
          ? FramedText{options, format, frames, input.status.size}.open({0, input.begin})
          : range_stream(source, 0, input.begin);
  uint64_t lines = 0;
  for (Buffer<char> block; before->append_to(block, size_t{256} << 10) > 0; block.clear())
    lines += count_lines(view(block));
  return lines;
}

}  // namespace tokmill
