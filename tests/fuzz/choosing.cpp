#include "formats/dataset/origins.hpp"
#include "lib/corpus/fields/field_reader.hpp"
#include "lib/corpus/json/json_scanner.hpp"
#include "lib/encode/given_ids.hpp"
#include "lib/transform/curate/document_list.hpp"
#include "tests/fuzz/targets.hpp"

namespace tokmill::fuzz {

/// The first line is an expression, and the rest a record.
void filters(std::string_view bytes) {
  const size_t end = std::min(bytes.find('\n'), bytes.size());
  FieldOptions options{std::make_shared<const Filter>(bytes.substr(0, end))};
  options.kept = options.filter->fields();
  options.joined = options.kept;
  FieldReader reader(options);
  const Buffer<char> record(bytes.substr(end));
  DocumentBatch batch;
  if (record.empty() || !reader.load(view(record), end % 2 == 0, batch).empty()) return;

  std::string kept;
  reader.append_kept(kept);
  const Buffer<char> padded(kept);
  require(kept.empty() || scan_json_value(view(padded), 0).end == kept.size(),
          "kept fields are JSON");
  std::vector<Buffer<char>> spare;
  RecordTexts joined;
  reader.join(spare, joined);
  reader.passes();
}

/// The first byte chooses a list of documents, origins, or a record of ids.
void listings(std::string_view bytes) {
  if (bytes.size() < 2) return;
  const Buffer<char> padded(bytes.substr(1));
  std::string_view rest = view(padded);
  if (bytes[0] == 'd') {
    parse_document_line(rest, [](DocumentRange range) {
      require(range.begin <= range.end, "ranges run forwards");
    });
  } else if (bytes[0] == 'o') {
    Buffer<char> again;
    while (!rest.empty()) Origin::take(rest).append_to(again);
    require(view(again) == view(padded), "origins are written as they are read");
  } else {
    DocumentBatch batch{.parts = {{rest}}};
    TokenBatch tokens;
    given_ids("ids", 100, true)->encode(batch, tokens);
    require(tokens.ids.size() == tokens.mask.size(), "each id has a value in the mask");
  }
}

}  // namespace tokmill::fuzz
