#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

/// Each target takes any bytes. It may throw an Error, and must do nothing worse.
namespace tokmill::fuzz {

void records(std::string_view bytes);
void csv(std::string_view bytes);
void wet(std::string_view bytes);
void archives(std::string_view bytes);
void large_records(std::string_view bytes);
void tokenizers(std::string_view bytes);
void models(std::string_view bytes);
void phrase_lists(std::string_view bytes);
void locks(std::string_view bytes);
void indexes(std::string_view bytes);
void dictionaries(std::string_view bytes);
void checkpoints(std::string_view bytes);
void patterns(std::string_view bytes);
void chats(std::string_view bytes);
void filters(std::string_view bytes);
void listings(std::string_view bytes);
void addresses(std::string_view bytes);
void images(std::string_view bytes);
void kernels(std::string_view bytes);

/// Writes a file in a folder that lasts as long as the process, and returns its path.
std::string scratch_file(std::string_view name, std::string_view contents);

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "not true: %s\n", claim);
  std::abort();
}

}  // namespace tokmill::fuzz
