#include "lib/io/remote/upload.hpp"

#include "formats/base/strings.hpp"
#include "lib/io/parallel.hpp"
#include "lib/io/remote/url.hpp"
#include "lib/io/remote/xml.hpp"

namespace tokmill {

Upload::Upload(Bucket& bucket, std::string key, std::string path)
    : bucket_(bucket),
      key_(std::move(key)),
      path_(std::move(path)),
      size_(File(path_).status().size) {}

Upload::~Upload() {
  if (id_.empty()) return;
  try {
    bucket_.send({Bucket::target(key_, query()), "DELETE"});
  } catch (const Error&) {
    return;  // The failure that brought us here matters more.
  }
}

void Upload::check_allowed(Bucket& bucket, const std::string& key) { Upload(bucket, key).begin(); }

void Upload::begin() {
  const std::string name = bucket_.root() + key_;
  const HttpResponse begun = bucket_.demand(
      name, {.url = Bucket::target(key_, "uploads="), .method = "POST", .body = HttpBody::of("")});
  id_ = find_xml_text(begun.body, "InitiateMultipartUploadResult/UploadId");
  if (id_.empty()) throw IoError("{}: the server has not begun the upload", name);
}

std::string Upload::query() const { return "uploadId=" + encode_url_part(id_); }

HttpBody Upload::part_of(const File& file, uint64_t offset, uint64_t size) {
  return {size,
          [&file, offset](uint64_t at, std::span<char> to) { file.read_at(offset + at, to); }};
}

void Upload::send_parts(const std::function<void(uint64_t)>& on_sent) {
  constexpr uint64_t kLeastPart = uint64_t{16} << 20;
  constexpr uint64_t kMostParts = 10'000;
  constexpr size_t kConnections = 8;
  if (size_ <= kLeastPart) return on_sent(size_);
  const std::string name = bucket_.root() + key_;
  begin();

  const File file(path_);
  const uint64_t part_size = std::max(kLeastPart, size_ / kMostParts + 1);
  etags_.resize((size_ + part_size - 1) / part_size);
  std::mutex reporting;
  in_parallel(etags_.size(), kConnections, [&](size_t part) {
    const uint64_t size = std::min(part_size, size_ - part * part_size);
    const std::string url =
        Bucket::target(key_, fmt::format("partNumber={}&{}", part + 1, query()));
    etags_[part] =
        bucket_
            .demand(name,
                    {.url = url, .method = "PUT", .body = part_of(file, part * part_size, size)})
            .header("etag");
    const std::lock_guard lock(reporting);
    on_sent(size);
  });
}

void Upload::finish() {
  if (id_.empty()) {
    const File file(path_);
    return bucket_.put(key_, part_of(file, 0, size_));
  }
  // So that whatever is there afterwards is this upload.
  if (bucket_.find(key_) != nullptr) bucket_.remove(key_);
  std::string parts;
  for (size_t i = 0; i < etags_.size(); ++i) {
    const std::string etag = replace_all(replace_all(etags_[i], "&", "&amp;"), "<", "&lt;");
    parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1, etag);
  }
  const std::string name = bucket_.root() + key_;
  const HttpResponse response = bucket_.ask(
      name,
      {.url = Bucket::target(key_, query()),
       .method = "POST",
       .body = HttpBody::of("<CompleteMultipartUpload>" + parts + "</CompleteMultipartUpload>")});
  // An earlier try may have succeeded, and only lost its answer.
  const auto object = bucket_.find(key_);
  if (object == nullptr || object->facts().size != size_) bucket_.refuse(name, response);
  id_.clear();
}

}  // namespace tokmill
