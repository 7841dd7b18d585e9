// Values as bytes, in a checksummed zstd frame. A type takes part by listing its `fields()`.
#pragma once

#include "model/terms.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace dp {

template <typename T>
concept Positional = requires(T value) { value.fields(); };

template <typename Archive, Positional T> void serialize(Archive& archive, T& value) {
  std::apply(archive, value.fields());
}

template <typename Archive> void serialize(Archive& archive, Location& location) {
  archive(location.file, location.line, location.column);
}

std::string packBytes(std::string_view plain);
/// Throws an Error that says what is wrong with bytes that `packBytes` did not make.
std::string unpackBytes(std::string_view packed);

template <typename... Values> std::string archived(const Values&... values) {
  std::ostringstream plain;
  cereal::BinaryOutputArchive{plain}(values...);
  return packBytes(plain.view());
}

template <typename T> T unarchived(std::string_view bytes) {
  std::istringstream plain(unpackBytes(bytes));
  T value;
  cereal::BinaryInputArchive{plain}(value);
  return value;
}

/// Reads what `archived(tag, value)` wrote. False if it has another tag, and so another layout.
template <typename T> bool unarchiveTagged(std::string_view bytes, std::uint64_t tag, T& value) {
  std::istringstream plain(unpackBytes(bytes));
  if (plain.view().size() < sizeof tag) return false;
  cereal::BinaryInputArchive archive(plain);
  std::uint64_t found = 0;
  archive(found);
  if (found == tag) archive(value);
  return found == tag;
}

} // namespace dp
