#include "lib/corpus/settings.hpp"

#include "lib/corpus/detection.hpp"

namespace tokmill {

void describe_reading(const InputOptions& options, std::span<const Input> inputs, Json& settings) {
  settings.set("input_format", name_of(options.format));
  settings.set("key", options.keys[0]);
  settings.set("doc", row_of(kDocumentUnits, options.unit).name);
  settings.set("doc_separator", options.separator);
  settings.set("keep_empty", options.keep_empty);
  settings.set("on_error", row_of(kErrorTreatments, options.on_error).name);
  settings.set("max_record", options.max_record);
  if (!options.encoding.empty()) settings.set("encoding", options.encoding);
  if (options.delimiter) settings.set("delimiter", std::string(1, *options.delimiter));
  if (!options.has_quotes) settings.set("no_quotes", true);
  if (options.has_escapes) settings.set("backslash_escapes", true);
  if (options.header_line) settings.set("header_line", *options.header_line);
  const FieldOptions& fields = options.fields;
  if (fields.filter != nullptr) settings.set("where", fields.filter->expression());
  if (!fields.kept.empty())
    settings.set("keep", Json::Array(fields.kept.begin(), fields.kept.end()));
  if (!fields.joined.empty()) {
    settings.set("join", Json::Array(fields.joined.begin(), fields.joined.end()));
    settings.set("separator", fields.between_joined());
  }
  if (std::any_of(inputs.begin(), inputs.end(),
                  [](const Input& file) { return file.role == Input::Role::kIgnored; }))
    settings.set("ignores_files", true);
  // The list of inputs does not show what it has chosen within an archive.
  const auto is_archive = [](const Input& file) { return is_named_archive(file.path); };
  if (!options.include.empty() && std::ranges::any_of(inputs, is_archive))
    settings.set("include", Json::Array(options.include.begin(), options.include.end()));
}

}  // namespace tokmill
