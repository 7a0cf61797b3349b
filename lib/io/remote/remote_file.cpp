#include "lib/io/remote/remote_file.hpp"

#include "formats/base/strings.hpp"
#include "lib/io/checksum.hpp"

namespace tokmill {

/// What is still to come of a range.
class RemoteFile::Fetch {
 public:
  Fetch(const RemoteFile& file, uint64_t begin, uint64_t end,
        const std::function<void(std::string_view)>& take, const std::atomic<bool>* stop)
      : file_(file),
        facts_(file.facts_),
        next_(begin),
        end_(std::min(end, facts_.size.value_or(UINT64_MAX))),
        take_(take),
        stop_(stop),
        retries_(file.service_->retry_policy(), stop) {}

  void run() {
    while (next_ < end_) {
      const HttpResponse response = with_place(
          facts_.name, [&] { return with_retries(retries_, [&] { return try_once(); }); });
      if (!response.is_success()) file_.service_->refuse(facts_.name, response);
      if (!facts_.size) return;
    }
  }

 private:
  HttpResponse try_once() {
    const uint64_t first = next_;
    const std::string location = file_.locate(stop_);
    HttpResponse response = ask_at(location);
    if (!response.is_success() && location != facts_.url) {
      // A redirect may have expired, or be good for only one range.
      file_.note_location(location, "");
      response = ask_at(facts_.url);
    }
    // Servers say this for a denied request too, so a later run may get on.
    if (response.status == 404) throw IoError("the file is gone, or access to it is (HTTP 404)");
    if (response.status == 412 || response.status == 416) fail_changed();
    if (!response.is_success()) return response;
    if (facts_.size && next_ == first) throw PassingError("the answer ends early");
    if (!response.redirected_to.empty()) file_.note_location(facts_.url, response.redirected_to);
    return response;
  }

  HttpResponse ask_at(const std::string& url) {
    std::optional<uint64_t> at;  // In the file, of the response's next byte.
    repeated_ = {};
    HttpRequest request{.url = url, .headers = headers(), .stop = stop_};
    request.on_body = [&](const HttpResponse& begun, std::string_view bytes) {
      if (!at) at = find_start(begun);
      take_wanted(*at, bytes);
      *at += bytes.size();
      return *at <= end_;
    };
    HttpResponse response = file_.service_->send(std::move(request));
    if (!response.is_success()) return response;
    if (!at) at = find_start(response);
    if (!facts_.size && *at < next_) fail_changed();
    return response;
  }

  std::vector<std::string> headers() const {
    std::vector<std::string> all{"Accept-Encoding: identity"};
    if (facts_.has_ranges) all.push_back(fmt::format("Range: bytes={}-{}", next_, end_ - 1));
    if (facts_.etag.starts_with('"')) all.push_back("If-Match: " + facts_.etag);
    return all;
  }

  /// Where the response's body lies in the file, which must be the one that was listed.
  uint64_t find_start(const HttpResponse& response) const {
    const auto differs = [](const std::string& listed, const std::string& now) {
      return !listed.empty() && !now.empty() && listed != now;
    };
    const std::optional<uint64_t> size = size_of_whole(response);
    const bool is_other = facts_.etag.empty()
                              ? differs(facts_.modified, response.header("last-modified"))
                              : differs(bare_etag(facts_.etag), bare_etag(response.header("etag")));
    if (is_other || (size && facts_.size && size != facts_.size)) fail_changed();
    if (response.status != 206) return 0;
    if (!response.header("content-range").starts_with(fmt::format("bytes {}-", next_)))
      throw Error("the server has sent another range than was asked for");
    return next_;
  }

  /// Of bytes that lie at that place in the file.
  void take_wanted(uint64_t at, std::string_view bytes) {
    // Without ranges the start comes again, and may be all that shows the file to be the same.
    if (!facts_.has_ranges && at < next_) {
      repeated_.append(bytes.substr(0, next_ - at));
      if (repeated_.size == taken_.size && repeated_ != taken_) fail_changed();
    }
    if (at + bytes.size() <= next_ || next_ == end_) return;
    const std::string_view wanted = bytes.substr(next_ - at, end_ - next_);
    take_(wanted);
    if (!facts_.has_ranges) taken_.append(wanted);
    next_ += wanted.size();
    retries_.restart();
  }

  [[noreturn]] static void fail_changed() {
    throw Error(
        "the file changed while it was read; run again once it is complete, and if its server "
        "gives each answer another ETag or time, read it through a pipe");
  }

  const RemoteFile& file_;
  const Facts& facts_;
  uint64_t next_;
  uint64_t end_;
  const std::function<void(std::string_view)>& take_;
  const std::atomic<bool>* stop_;
  Retries retries_;
  Checksum taken_;
  Checksum repeated_;
};

/// One thread asks, and those that have waited for it share its failure too.
std::string RemoteFile::locate(const std::atomic<bool>* stop) const {
  const uint64_t failures = locating_failures_;
  const std::lock_guard lock(locating_);
  if (!location_.empty()) return location_;
  if (locating_failures_ != failures) std::rethrow_exception(locating_failure_);
  try {
    location_ = service_->locate(facts_.url, stop);
  } catch (const PassingError&) {
    locating_failure_ = std::current_exception();
    ++locating_failures_;
    throw;
  }
  return location_;
}

void RemoteFile::note_location(const std::string& earlier, const std::string& now) const {
  const std::lock_guard lock(locating_);
  if (location_ == earlier) location_ = now;
}

void RemoteFile::fetch(uint64_t begin, uint64_t end,
                       const std::function<void(std::string_view)>& take,
                       const std::atomic<bool>* stop) const {
  Fetch(*this, begin, end, take, stop).run();
}

std::string RemoteFile::read_all() const {
  std::string all;
  fetch(0, UINT64_MAX, [&](std::string_view bytes) { all += bytes; });
  return all;
}

std::optional<uint64_t> size_of_whole(const HttpResponse& response) {
  if (response.status != 206) return parse_integer<uint64_t>(response.header("content-length"));
  const std::string range = response.header("content-range");
  return parse_integer<uint64_t>(range.substr(range.find('/') + 1));
}

std::string bare_etag(std::string_view etag) {
  return replace_all(etag.substr(etag.starts_with("W/") ? 2 : 0), "\"", "");
}

}  // namespace tokmill
