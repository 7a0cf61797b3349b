#include "lib/os/build_id.hpp"

#include <link.h>

#include <algorithm>
#include <span>

#include "formats/base/bytes.hpp"

namespace tokmill {
namespace {

/// Each note is a header, a name and a value, the last two padded to four bytes.
std::string find_in_notes(std::string_view notes) {
  const auto padded = [](size_t size) { return (size + 3) / 4 * 4; };
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    const auto note = take_value<ElfW(Nhdr)>(notes);
    const size_t size = padded(note.n_namesz) + padded(note.n_descsz);
    if (size > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && notes.starts_with("GNU"))
      return std::string(notes.substr(padded(note.n_namesz), note.n_descsz));
    notes.remove_prefix(size);
  }
  return "";
}

int visit_object(dl_phdr_info* object, size_t /*size*/, void* result) {
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  const uintptr_t here = reinterpret_cast<uintptr_t>(&visit_object) - object->dlpi_addr;
  const auto holds_this_code = [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD && here - segment.p_vaddr < segment.p_memsz;
  };
  if (std::none_of(segments.begin(), segments.end(), holds_this_code)) return 0;
  auto& id = *static_cast<std::string*>(result);
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* notes = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
    id += find_in_notes({notes, segment.p_memsz});
  }
  return 1;
}

}  // namespace

std::string build_id() {
  std::string id;
  dl_iterate_phdr(visit_object, &id);
  return id;
}

}  // namespace tokmill
