#include "lib/encode/given_ids.hpp"

#include "formats/base/strings.hpp"
#include "lib/corpus/json/json_members.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kIdsKey = "ids";
constexpr std::string_view kMaskKey = "mask";

/// Empty unless it starts as a record of ids does.
Buffer<char> first_line_of_ids(const InputOptions& reading, const Input& input) {
  constexpr size_t kStep = size_t{64} << 10;
  const std::unique_ptr<Stream> stream = open_stream(*input.open());
  Buffer<char> line;
  stream->append_to(line, 64);
  if (!replace_all(view(line), " ", "").starts_with(R"({"ids":[)")) return {};
  size_t searched = 0;
  while (view(line).find('\n', searched) == std::string_view::npos) {
    searched = line.size();
    if (searched > reading.max_record || stream->append_to(line, kStep) == 0) return line;
  }
  line.resize(view(line).find('\n', searched));
  return line;
}

/// Among other fields, "ids" may be anything.
bool has_only_ids(std::string_view record) {
  JsonChildren members(record);
  while (const auto name = members.next()) {
    if (name != R"("ids")" && name != R"("mask")") return false;
    members.next();
  }
  return true;
}

/// Appends the whole numbers of a valid JSON list, which must all be below `end`.
template <typename T>
void append_numbers(std::string_view list, std::string_view key, uint64_t end, Buffer<T>& out) {
  if (!list.starts_with('['))
    throw Error("the key {} holds {}, not a list", quote(key), json_faults::describe_type(list[0]));
  const char* at = list.data() + 1;
  while (true) {
    while (*at == ',' || uint8_t(*at) <= ' ') ++at;
    if (*at == ']') return;
    uint64_t number = 0;
    const auto [after, error] = std::from_chars(at, list.end(), number);
    if (error != std::errc() || number >= end || *after == '.' || (*after | 0x20) == 'e') {
      const std::string_view rest(at, list.end());
      throw Error("the list {} holds {}, not a whole number from 0 to {}", quote(key),
                  quote(rest.substr(0, scan_json_value(rest, 0).end)), end - 1);
    }
    out.push_back(T(number));
    at = after;
  }
}

class GivenIds final : public IdSource {
 public:
  GivenIds(std::string key, TokenId vocabulary_size, bool keeps_mask)
      : key_(std::move(key)), vocabulary_size_(vocabulary_size), keeps_mask_(keeps_mask) {}

  void encode(DocumentBatch& batch, TokenBatch& out) override {
    out.clear();
    for (size_t i = 0; i < batch.parts.size(); ++i) {
      const size_t start = out.ids.size();
      try {
        if (!batch.parts[i].broken) add_record(trim(batch.parts[i].text), out);
      } catch (const Error& error) {
        out.ids.resize(start);
        batch.break_part(i, error.what());
      }
      out.ends.push_back(out.ids.size());
    }
  }

 private:
  void add_record(std::string_view json, TokenBatch& out) {
    const JsonScan scan = scan_json_value(json, 0);
    if (scan.status != JsonScan::Status::kValid || scan.end != json.size())
      throw Error("{}", json_faults::syntax(scan.status, json));
    if (!json.starts_with('{')) throw Error("{}", json_faults::no_object(json[0]));
    const auto ids = find_member(json, key_);
    if (!ids) throw Error("{}", json_faults::missing_key(key_, first_names(json)));
    const size_t start = out.ids.size();
    append_numbers(*ids, key_, vocabulary_size_, out.ids);
    read_mask(find_member(json, kMaskKey).value_or("null"), out.ids.size() - start);

    const auto trained = size_t(std::ranges::count(mask_, 1));
    if (!keeps_mask_ && trained < mask_.size())
      throw Error("the record has a mask, which would be lost; pass --ids --mask");
    if (!keeps_mask_) return;
    out.mask.append(mask_);
    out.chat.trained_tokens += trained;
  }

  /// Without one, all is trained.
  void read_mask(std::string_view list, size_t ids) {
    mask_.recycle();
    if (list == "null") return mask_.set_end(std::fill_n(mask_.room_for(ids), ids, 1));
    append_numbers(list, kMaskKey, 2, mask_);
    if (mask_.size() != ids) throw Error("the mask has {} values for {} ids", mask_.size(), ids);
  }

  std::string key_;
  TokenId vocabulary_size_;
  bool keeps_mask_;
  Buffer<uint8_t> mask_;
};

}  // namespace

void recognize_ids(const InputOptions& reading, const Input& first, TokenOptions& options) {
  const bool names_ids = reading.keys[0] == kIdsKey;
  const bool may_be_jsonl =
      reading.format == InputFormat::kAuto || reading.format == InputFormat::kJsonl;
  if (options.is_chat || !reading.fields.joined.empty() || !may_be_jsonl) return;
  if (reading.has_chosen_key && !names_ids) return;
  if (!first.status.is_regular || first.path == "-") {
    options.has_ids |= names_ids;
    return;
  }
  if (!names_ids && first.path.find(".json") == first.path.npos && !options.has_ids) return;
  Buffer<char> line;
  try {
    line = first_line_of_ids(reading, first);
  } catch (const Error&) {
    return;  // The job will say what is wrong with the file.
  }
  const std::string_view record = trim(view(line));
  if (record.empty()) return;
  const JsonScan scan = scan_json_value(record, 0);
  if (scan.status != JsonScan::Status::kValid || scan.end != record.size()) return;
  if (!names_ids && !options.has_ids && !has_only_ids(record)) return;
  if (find_member(record, kIdsKey).value_or("").find('"') != std::string_view::npos) return;
  options.has_ids = true;
  options.has_mask |= find_member(record, kMaskKey).has_value();
}

std::unique_ptr<IdSource> given_ids(std::string key, TokenId vocabulary_size, bool keeps_mask) {
  return std::make_unique<GivenIds>(std::move(key), vocabulary_size, keeps_mask);
}

void adapt_to_ids(TokenizeJob& job, InputOptions& reading) {
  if (!reading.fields.joined.empty()) throw UsageError("--join is for text, and not for --ids");
  const std::string key(reading.has_chosen_key ? reading.keys[0] : kIdsKey);
  reading.needs_records = true;
  reading.whole_record_fields = {key, std::string(kMaskKey)};
  job.make_source = [key, size = job.tokenizer->vocabulary_size(), mask = job.framing.has_mask] {
    return given_ids(key, size, mask);
  };
}

}  // namespace tokmill
