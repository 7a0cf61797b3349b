#pragma once

#include <functional>
#include <string>
#include <string_view>

/// Files that list phrases: on each line one, such as new_york, and perhaps its score.
namespace tokmill {

enum class PhraseFile {
  kNone,    ///< There is no such file.
  kScored,  ///< It starts as `phrases` writes a list.
  kListLike,
  kOther,
};

/// By the file's start. Throws an Error if it is empty, since that could be meant as either.
PhraseFile classify_phrase_file(const std::string& path);

/// Calls `visit` for each phrase. Throws an Error that names a line which holds none.
void read_phrase_list(const std::string& path, bool needs_scores,
                      const std::function<void(std::string_view)>& visit);

}  // namespace tokmill
