#include "lib/tokenizer/chat/jinja/workspace.hpp"

#include "formats/base/error.hpp"

namespace tokmill::jinja {
namespace {

constexpr size_t kFirstBlockSize = size_t{256} << 10;

void add_stretch(Joined& to, std::string_view bytes, Origin origin) {
  assert(to.size + bytes.size() <= to.capacity && to.stretch_count < to.stretch_capacity);
  std::memcpy(to.bytes + to.size, bytes.data(), bytes.size());
  to.size += uint32_t(bytes.size());
  to.stretches[to.stretch_count] = {to.size, origin};
  ++to.stretch_count;
}

}  // namespace

Limits Limits::for_record(uint64_t size) {
  constexpr uint64_t kMiB = uint64_t{1} << 20;
  // Each turn takes a step, and has a number. Sizes of texts, even doubled, have 32 bits.
  return {.steps = std::min<uint64_t>(2'000'000 + 512 * size, Turn::kMostNumbers - 1),
          .output = std::min(4 * kMiB + 16 * size, 1024 * kMiB),
          .memory = 32 * kMiB + 64 * size};
}

Workspace::Workspace() : arena_(first_block_.room_for(kFirstBlockSize), kFirstBlockSize) {}

void Workspace::reset(Limits limits) {
  limits_ = limits;
  steps_ = 0;
  allocated_ = 0;
  turn = {};
  arena_.release();
  bytes_.recycle();
  bytes_.room_for(0);
  stretches_.recycle();
}

void Workspace::refuse_steps() const {
  throw Error("it takes more than the limit of {} steps", limits_.steps);
}

void Workspace::refuse_output() const {
  throw Error("it writes more than the limit of {} bytes", limits_.output);
}

void* Workspace::allocate_bytes(size_t size) {
  allocated_ += size;
  if (allocated_ > limits_.memory)
    throw Error("it needs more than the limit of {} bytes of memory", limits_.memory);
  spend_on(size);
  return arena_.allocate(size, alignof(Value));
}

Value Workspace::make(Kind kind, size_t items) {
  return Value::of_items(kind, {allocate<Value>(items), items});
}

Value Workspace::copy(Kind kind, std::span<const Value> items) {
  const Value made = make(kind, items.size());
  std::copy(items.begin(), items.end(), made.items);
  return made;
}

Value Workspace::append(const Value& front, std::span<const Value> more) {
  Value longer = front;
  const bool has_room = front.spare != nullptr && front.spare->begin == front.items + front.size &&
                        front.spare->end - front.spare->begin >= std::ssize(more);
  if (!has_room) {
    const size_t capacity = front.size + front.size / 2 + more.size();
    longer.items = allocate<Value>(capacity);
    longer.spare = allocate<Spare>(1);
    *longer.spare = {std::copy_n(front.items, front.size, longer.items), longer.items + capacity};
  }
  longer.spare->begin = std::copy(more.begin(), more.end(), longer.spare->begin);
  longer.size += uint32_t(more.size());
  return longer;
}

/// Memory that ends with `front`, and has room for so much more.
Joined* Workspace::make_room(const Value& front, size_t bytes, size_t stretches) {
  if (front.is_joined) {
    Joined& own = *front.joined;
    const bool is_at_end = front.bytes + front.size == own.bytes + own.size;
    const bool fits =
        own.size + bytes <= own.capacity && own.stretch_count + stretches <= own.stretch_capacity;
    if (is_at_end && fits) return &own;
  }
  if (front.size + bytes > limits_.output) refuse_output();
  size_t in_front = 0;
  for_each_stretch(front, [&](std::string_view, Origin) { ++in_front; });
  // Both double together, or each would have the other copied.
  const size_t growth = front.size > 0 ? 2 : 1;
  const size_t capacity = growth * front.size + bytes;
  const size_t stretch_capacity = growth * (in_front + stretches);
  auto* made = allocate<Joined>(1);
  *made = {.bytes = allocate<char>(capacity),
           .stretches = allocate<Stretch>(stretch_capacity),
           .capacity = uint32_t(capacity),
           .stretch_capacity = uint32_t(stretch_capacity)};
  for_each_stretch(front,
                   [&](std::string_view part, Origin origin) { add_stretch(*made, part, origin); });
  return made;
}

Value Workspace::take_after(const Value& front, size_t start) {
  assert(start <= position());
  if (start == position()) return front;
  const Stretch* first = stretches_.end() - 1;
  while (first != stretches_.begin() && first[-1].end > start) --first;
  const std::span<const Stretch> taken(first, stretches_.end());

  Joined* whole = make_room(front, position() - start, taken.size());
  Value text =
      Value::of_text({whole->bytes + whole->size - front.size, front.size + position() - start});
  text.is_joined = true;
  text.joined = whole;
  size_t at = start;
  for (const Stretch& stretch : taken) {
    add_stretch(*whole, written().substr(at, stretch.end - at), stretch.origin);
    at = stretch.end;
  }
  discard(start);
  return text;
}

void Workspace::discard(size_t start) {
  bytes_.resize(start);
  size_t kept = stretches_.size();
  while (kept > 1 && stretches_[kept - 2].end >= start) --kept;
  stretches_.resize(start > 0 ? kept : 0);
  if (start > 0) stretches_.back().end = uint32_t(start);
}

}  // namespace tokmill::jinja
