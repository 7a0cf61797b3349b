#include "lib/pipeline/checkpoints.hpp"

#include <cassert>
#include <set>

#include "formats/base/bytes.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "formats/dataset/checkpoint.hpp"
#include "formats/dataset/manifest.hpp"
#include "lib/corpus/remote_inputs.hpp"
#include "lib/io/parallel.hpp"

namespace tokmill {
namespace {

/// Throws an Error that says how the jobs differ.
void check_same_job(const Json& earlier, const Json& now) {
  if (earlier["rules_revision"] != now["rules_revision"])
    throw Error("it was made by another release, whose ids may differ");
  if (earlier["inputs"] != now["inputs"]) throw Error("the inputs have changed");
  if (earlier["tokenizer"] != now["tokenizer"]) throw Error("the tokenizer has changed");
  const std::string changed = list_differences(earlier["options"], now["options"]);
  if (!changed.empty()) throw Error("the options have changed ({})", changed);
}

}  // namespace

Checkpoints::Checkpoints(std::vector<Publisher*> publishers, std::span<const Input> inputs,
                         Json tokenizer, Json options, const RunOptions& run)
    : publishers_(std::move(publishers)),
      run_(run),
      job_(Json::Object{{"rules_revision", Manifest::kRulesRevision},
                        {"inputs", fingerprint_of_inputs(describe_inputs(inputs))},
                        {"tokenizer", std::move(tokenizer)},
                        {"options", std::move(options)}}),
      enabled_(run.checkpoints && have_versions(inputs)) {
  assert(!publishers_.empty());
  const Commits commits = commits_of(inputs);
  if (!commits.empty()) job_.set("commits", Json::Object(commits.begin(), commits.end()));
}

bool Checkpoints::restore(const std::function<void(const Json&)>& apply) {
  Publisher& first = *publishers_.front();
  try {
    if (const auto text = first.read_checkpoint(); text && run_.checkpoints) {
      const Checkpoint earlier = Checkpoint::parse(*text);
      check_same_job(earlier.job, job_);
      apply(earlier.state);
      return true;
    }
  } catch (const IoError&) {
    throw;  // Nothing is known to be wrong with what was saved.
  } catch (const Error& error) {
    run_.warn(fmt::format("{}: an earlier run did not finish, but starting afresh: {}",
                          first.prefix(), error.what()));
  }
  for (Publisher* publisher : publishers_) publisher->start_afresh();
  return false;
}

bool Checkpoints::is_due() {
  using Seconds = std::chrono::duration<double>;
  if (!enabled_) return false;
  if (is_always_due()) return true;
  // A tenth of the time so far keeps both the loss and the number of checkpoints small.
  const double interval = run_.checkpoint_seconds.value_or(
      std::clamp(Seconds(saved_ - started_).count() / 10, 0.25, 30.0));
  const Clock::time_point now = Clock::now();
  if (is_saving_ || Seconds(now - saved_).count() < interval) return false;
  is_saving_ = true;
  saved_ = now;
  return true;
}

void Checkpoints::save(Json state) {
  finish();
  saving_ = std::async(kOnThreadIfPossible, &Checkpoints::write, this,
                       Checkpoint{job_, std::move(state)}.dump());
  // Without a thread of its own, it has to be written now.
  if (saving_.wait_for(std::chrono::seconds(0)) == std::future_status::deferred) finish();
}

void Checkpoints::write(const std::string& text) {
  try {
    // The first publisher's is the one that is read, so it comes last.
    for (size_t i = publishers_.size(); i-- > 0;) publishers_[i]->write_checkpoint(text);
  } catch (...) {
    is_saving_ = false;  // The next save() then throws this.
    throw;
  }
  is_saving_ = false;
}

void Checkpoints::finish() {
  if (saving_.valid()) saving_.get();
}

void Checkpoints::end_after_failure(bool keeps) {
  if (saving_.valid()) saving_.wait();
  if (keeps) return;
  for (Publisher* publisher : publishers_) publisher->give_up();
}

std::string list_differences(const Json& a, const Json& b) {
  std::set<std::string> names;
  for (const Json* side : {&a, &b}) {
    if (!side->is_object()) continue;
    for (const auto& [name, value] : side->object()) {
      if (a[name] != b[name]) names.insert(name);
    }
  }
  return join(names, ", ");
}

Json describe_inputs(std::span<const Input> inputs) {
  InputList files;
  for (const Input& input : inputs) {
    Json file = Json::Object{{"path", input.name()}};
    if (input.remote != nullptr) {
      if (input.status.is_regular) file.set("size", input.status.size);
      file.set("version", input.version());
      if (!input.remote->facts().commit.empty()) file.set("commit", input.remote->facts().commit);
    } else if (input.status.is_regular) {
      file.set("path", spell_name(absolute_path(input.path)));
      file.set("size", input.status.size);
      file.set("modified_ns", input.status.modified_ns);
      file.set("changed_ns", input.status.changed_ns);
    }
    files.add(file);
  }
  return files.to_json();
}

}  // namespace tokmill
