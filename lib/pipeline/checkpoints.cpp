#include "lib/pipeline/checkpoints.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "formats/dataset/checkpoint.hpp"

namespace tokmill {
namespace {

/// Throws an Error that says how the jobs differ.
void check_same_job(const Json& earlier, const Json& now) {
  if (earlier["inputs"] != now["inputs"]) throw Error("the inputs have changed");
  if (earlier["tokenizer"] != now["tokenizer"]) throw Error("the tokenizer has changed");
  std::vector<std::string> changed;
  for (const Json* job : {&earlier, &now}) {
    for (const auto& [name, value] : job->at("options").object()) {
      if (earlier["options"][name] != now["options"][name] &&
          std::count(changed.begin(), changed.end(), name) == 0)
        changed.push_back(name);
    }
  }
  if (!changed.empty()) throw Error("the options have changed ({})", join(changed, ", "));
}

}  // namespace

Checkpoints::Checkpoints(std::vector<Publisher*> publishers, std::span<const Input> inputs,
                         Json tokenizer, Json options, const RunOptions& run)
    : publishers_(std::move(publishers)),
      run_(run),
      job_(Json::Object{{"inputs", fingerprint_of(describe_inputs(inputs).dump())},
                        {"tokenizer", std::move(tokenizer)},
                        {"options", std::move(options)}}),
      enabled_(run.checkpoints && are_all_files(inputs)) {}

bool Checkpoints::restore(const std::function<void(const Json&)>& apply) {
  const Publisher& first = *publishers_.front();
  try {
    if (const auto text = first.read_checkpoint(); text && run_.checkpoints) {
      const Checkpoint earlier = Checkpoint::parse(*text);
      check_same_job(earlier.job, job_);
      apply(earlier.state);
      return true;
    }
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
  if (run_.checkpoint_seconds == 0.0) return true;
  // A tenth of the time so far keeps both the loss and the number of checkpoints small.
  const double interval = run_.checkpoint_seconds.value_or(
      std::clamp(Seconds(saved_ - started_).count() / 10, 0.25, 30.0));
  return Seconds(Clock::now() - saved_).count() >= interval &&
         (!saving_.valid() || saving_.wait_for(Seconds(0)) == std::future_status::ready);
}

void Checkpoints::save(Json state) {
  finish();
  saved_ = Clock::now();
  saving_ =
      std::async(std::launch::async, [this, text = Checkpoint{job_, std::move(state)}.dump()] {
        // The first publisher's is the one that is read, so it comes last.
        for (size_t i = publishers_.size(); i-- > 0;) publishers_[i]->write_checkpoint(text);
      });
}

void Checkpoints::finish() {
  if (saving_.valid()) saving_.get();
}

void Checkpoints::end_after_failure(bool keeps) {
  if (saving_.valid()) saving_.wait();
  if (!keeps) return;
  for (Publisher* publisher : publishers_) publisher->keep_for_resuming();
}

/// A corpus may have millions of files, so one entry stands for all past the first thousand.
Json describe_inputs(std::span<const Input> inputs) {
  constexpr size_t kMostListed = 1000;
  Json::Array files;
  uint64_t others = 0;
  for (const Input& input : inputs) {
    Json file = Json::Object{{"path", input.name()}};
    if (input.status.is_regular) {
      file.set("path", utf8::repair(absolute_path(input.path)));
      file.set("size", input.status.size);
      file.set("modified_ns", input.status.modified_ns);
      file.set("changed_ns", input.status.changed_ns);
    }
    if (files.size() < kMostListed) {
      files.push_back(std::move(file));
    } else {
      others = hash_bytes(file.dump(), others);
    }
  }
  if (inputs.size() > kMostListed) {
    files.emplace_back(Json::Object{{"more_files", inputs.size() - kMostListed},
                                    {"fingerprint", spell_hash(others)}});
  }
  return files;
}

}  // namespace tokmill
