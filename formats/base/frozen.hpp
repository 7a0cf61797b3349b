#pragma once

#include <memory>
#include <span>
#include <tuple>
#include <utility>

namespace tokmill {

/// An array that never changes. It keeps alive whatever holds its values, which may be a container
/// or a mapped file. Copies share them.
template <typename T>
class Frozen : public std::span<const T> {
 public:
  Frozen() = default;
  Frozen(std::span<const T> values, std::shared_ptr<const void> holder)
      : std::span<const T>(values), holder_(std::move(holder)) {}

  std::span<const T> view() const { return *this; }
  const std::shared_ptr<const void>& holder() const { return holder_; }

 private:
  std::shared_ptr<const void> holder_;
};

template <typename Container>
auto freeze(Container values) {
  const auto held = std::make_shared<const Container>(std::move(values));
  using T = std::remove_cvref_t<decltype(*held->data())>;
  return Frozen<T>({held->data(), held->size()}, held);
}

}  // namespace tokmill
