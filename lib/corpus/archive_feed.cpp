#include "lib/corpus/archive_members.hpp"
#include "lib/corpus/feeds.hpp"

namespace tokmill {
namespace {

/// The chunks of one member after another.
class ArchiveFeed final : public Feed {
 public:
  ArchiveFeed(const InputOptions& options, const Input& input, std::unique_ptr<Stream> stream,
              ReadPoint start)
      : options_(options), members_(options, input, std::move(stream)), start_(start) {}

  bool next(Chunk& chunk, Cutter* cutter) override {
    chunk.starts_input = false;
    const bool more = feed_ < opened_.feeds.size() || open_member(chunk);
    for (std::string& doubt : members_.take_doubts())
      chunk.doubts.push_back({std::nullopt, std::move(doubt)});
    chunk.member = member_;
    chunk.format = opened_.format;
    chunk.transcoded = opened_.transcoded;
    if (more && !opened_.feeds[feed_]->next(chunk, cutter)) opened_.feeds[feed_++].reset();
    chunk.raw_size = members_.consumed() - counted_;
    counted_ = members_.consumed();
    return more;
  }

  uint64_t memory() const override {
    return feed_ < opened_.feeds.size() ? opened_.feeds[feed_]->memory() : 0;
  }

 private:
  /// False if there is none left.
  bool open_member(Chunk& chunk) {
    std::optional<ArchiveMembers::Member> member = members_.next();
    for (++member_.number; member && member_.number < start_.member; ++member_.number) {
      member = members_.next();
      counted_ = members_.consumed();
    }
    if (!member) return false;
    const uint64_t offset = member_.number == start_.member ? start_.offset : 0;
    member_.name = member->input.name();
    opened_ = open_member_feeds(options_, member->input, std::move(member->stream),
                                member->was_compressed, offset);
    feed_ = 0;
    chunk.starts_input = offset == 0;
    if (chunk.starts_input) chunk.doubts = opened_.doubts;
    chunk.is_ignored_member = member->input.role == Input::Role::kIgnored;
    return true;
  }

  const InputOptions& options_;
  ArchiveMembers members_;
  ReadPoint start_;
  ArchiveMember member_;
  OpenedInput opened_;  // Of that member.
  size_t feed_ = 0;
  uint64_t counted_ = 0;  // The bytes of the archive that chunks have accounted for.
};

}  // namespace

std::unique_ptr<Feed> archive_feed(const InputOptions& options, const Input& input,
                                   std::unique_ptr<Stream> stream, ReadPoint start) {
  return std::make_unique<ArchiveFeed>(options, input, std::move(stream), start);
}

}  // namespace tokmill
