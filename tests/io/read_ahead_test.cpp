#include "lib/io/remote/read_ahead.hpp"

#include "lib/io/parallel.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

/// Has one file, in memory. Of every third answer it gives only a part.
class MemoryService final : public Service {
 public:
  explicit MemoryService(std::string contents) : Service("", {}), bytes(std::move(contents)) {}

  std::shared_ptr<const RemoteFile> find(const std::string& key) override {
    return std::make_shared<RemoteFile>(shared_from_this(),
                                        RemoteFile::Facts{key, key, bytes.size()});
  }
  RemoteFiles list(const std::string& /*start*/) override { return {}; }

  const std::string bytes;
  std::atomic<uint64_t> sent = 0;

 private:
  HttpResponse send_authorized(HttpRequest request) override {
    const std::string& range = request.headers.at(1);
    const uint64_t first = std::stoull(range.substr(range.find('=') + 1));
    const uint64_t last = std::stoull(range.substr(range.find('-') + 1));
    HttpResponse response{
        206, {{"content-range", fmt::format("bytes {}-{}/{}", first, last, bytes.size())}}};
    const uint64_t size = (last - first) / (++answers_ % 3 == 0 ? 2 : 1) + 1;
    request.on_body(response, std::string_view(bytes).substr(first, size));
    sent += size;
    return response;
  }
  std::string explain(const HttpResponse& /*refusal*/) override { return ""; }

  std::atomic<uint64_t> answers_ = 0;
};

std::shared_ptr<MemoryService> random_service(test::Random& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = char(random.below(256));
  return std::make_shared<MemoryService>(bytes);
}

ByteRange random_range(test::Random& random, size_t size) {
  const size_t begin = random.below(size + 1);
  return {begin, begin + random.below(size - begin + 1) / (1 + random.below(20))};
}

}  // namespace

TEST_CASE("whatever was planned, many threads read a remote file's own bytes", "[io]") {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    test::Random random(seed);
    const auto service = random_service(random, random.below(300'000));
    const size_t size = service->bytes.size();
    std::vector<ReadAhead::Plan> plans(3, {service->find("a"), {random_range(random, size)}});
    plans[1].find_ranges = [size](const SharedSource& source) {
      std::string tail(size / 10, '\0');
      source->read_at(size - tail.size(), tail);
      return std::vector<ByteRange>{{0, size / 2}, {size / 3, 2 * size}};
    };
    const ReadAhead::Limits limits{random.below(5), random.below(400'000),
                                   1000 + random.below(40'000)};
    const auto ahead = std::make_shared<ReadAhead>(plans, limits);
    std::atomic<int> wrong = 0;
    in_parallel(4, [&](size_t thread) {
      test::Random own(seed * 4 + thread);
      SharedSource source;
      for (int turn = 0; turn < 100; ++turn) {
        if (turn % 10 == 0) source = ahead->open(own.below(plans.size()));
        const ByteRange range = random_range(own, size);
        if (own.one_in(8)) source->will_read({{random_range(own, size)}});
        std::string read(range.end - range.begin, '\0');
        source->read_at(range.begin, read);
        wrong += service->bytes.compare(range.begin, read.size(), read) != 0;
      }
    });
    REQUIRE(wrong == 0);
  }
}

TEST_CASE("what is planned is fetched once, and only a little ahead", "[io]") {
  constexpr uint64_t kPiece = 64 << 10;
  test::Random random(1);
  const auto service = random_service(random, 100 * kPiece);
  const std::vector<ReadAhead::Plan> plans{{service->find("a"), {{0, 100 * kPiece}}}};
  const SharedSource source =
      std::make_shared<ReadAhead>(plans, ReadAhead::Limits{4, 8 * kPiece, kPiece})->open(0);
  std::string read(kPiece / 4, '\0');
  for (uint64_t at = 0; at < source->size(); at += read.size()) {
    source->read_at(at, read);
    REQUIRE(service->sent <= at + 11 * kPiece);
  }
  CHECK(service->sent == source->size());
}
