#include "lib/encode/shared_commits.hpp"

#include "formats/dataset/checkpoint.hpp"
#include "formats/dataset/manifest.hpp"
#include "lib/io/publisher.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill {
namespace {

Commits commits_in(const Json& object) {
  Commits commits;
  for (const auto& [revision, commit] : object.at("commits").object())
    commits.emplace(revision, commit.string());
  return commits;
}

/// Nothing if the note is of another job, or is damaged.
std::optional<Commits> read_note(std::string_view text, uint64_t shards, const Commits& own) {
  try {
    const Json note = Json::parse(text);
    const Commits noted = commits_in(note);
    const auto revision = &Commits::value_type::first;
    if (note["shards"] == Json(shards) && std::ranges::equal(noted, own, {}, revision, revision))
      return noted;
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

Commits commits_of_checkpoint(const std::string& prefix) {
  const std::string path = prefix + std::string(Publisher::kCheckpoint);
  if (read_head(path, Checkpoint::kStart.size()) != Checkpoint::kStart) return {};
  try {
    return commits_in(Checkpoint::parse(view(read_file(path))).job);
  } catch (const Error&) {
    return {};  // It has none, or the job will say what is wrong with it.
  }
}

Commits agree_on_commits(const std::string& job_prefix, uint64_t shards, const Commits& own,
                         const RunOptions& run) {
  const std::string path = job_prefix + std::string(Manifest::kCommitsSuffix);
  const Json note =
      Json::Object{{"shards", shards}, {"commits", Json::Object(own.begin(), own.end())}};
  if (is_url(path)) {
    Remotes remotes(run);
    Bucket& bucket = remotes.bucket_of(path);
    const std::string key = bucket.key_of(path);
    if (bucket.find(key) == nullptr) bucket.put_if_absent(key, HttpBody::of(note.dump(true)));
    const HttpResponse found = bucket.demand(path, {Bucket::target(key)});
    if (const auto noted = read_note(found.body, shards, own)) return *noted;
    bucket.put(key, HttpBody::of(note.dump(true)));
    return own;
  }
  Publisher publisher(path, {.waits = true}, run);
  if (const auto noted = read_note(read_head(path, SIZE_MAX), shards, own)) return *noted;
  publisher.create("", Publisher::Role::kData).write_at(0, note.dump(true));
  publisher.publish();
  return own;
}

void forget_commits(const std::string& job_prefix, const RunOptions& run) {
  const std::string path = job_prefix + std::string(Manifest::kCommitsSuffix);
  if (!is_url(path)) return try_to_remove(path.c_str());
  Remotes remotes(run);
  if (remotes.find(path) == nullptr) return;
  Bucket& bucket = remotes.bucket_of(path);
  bucket.remove(bucket.key_of(path));
}

}  // namespace tokmill
