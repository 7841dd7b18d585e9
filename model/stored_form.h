// Values as MessagePack, in which a struct is a map of its named fields. A stored one may come from
// anywhere, so reading it refuses what the rest of dp-hybrid could not take.
#pragma once

#include "model/error.h"

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <msgpack/adaptor/bool.hpp>
#include <msgpack/adaptor/int.hpp>
#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/sbuffer.hpp>

#include <algorithm>
#include <functional>
#include <span>

#define DP_VISIT_FIELD(unused, value, field) visit(BOOST_PP_STRINGIZE(field), (value).field);

/// Names the fields of a struct that are stored.
#define DP_STORED(Type, ...)                                                                       \
  template <> struct Stored<Type> {                                                                \
    static void forEachField(auto& value, auto visit) {                                            \
      BOOST_PP_SEQ_FOR_EACH(DP_VISIT_FIELD, value, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))          \
    }                                                                                              \
  };

namespace dp {

template <typename T> struct Stored;

/// Set for a struct whose stored form may lack fields, which then keep their defaults.
template <typename T> inline constexpr bool kHasOptionalFields = false;

template <typename T>
concept StoredAsMap = requires { typename T::mapped_type; };

template <typename T> void pack(msgpack::packer<msgpack::sbuffer>& out, const T& value) {
  if constexpr (std::is_enum_v<T>) {
    out.pack(static_cast<unsigned>(value));
  } else if constexpr (std::is_integral_v<T>) {
    out.pack(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    out.pack_str(value.size()).pack_str_body(value.data(), value.size());
  } else if constexpr (StoredAsMap<T>) {
    out.pack_map(value.size());
    for (const auto& [key, item] : value) pack(out, key), pack(out, item);
  } else if constexpr (std::ranges::range<T>) {
    out.pack_array(value.size());
    for (const auto& item : value) pack(out, item);
  } else {
    std::uint32_t count = 0;
    Stored<T>::forEachField(value, [&](std::string_view, const auto&) { ++count; });
    out.pack_map(count);
    Stored<T>::forEachField(value, [&](std::string_view name, const auto& field) {
      pack(out, name), pack(out, field);
    });
  }
}

/// Throws `msgpack::type_error` where the stored form has another shape. An enumeration needs a
/// function `lastValue`.
class Unpacker {
public:
  /// If set, it may change each text that is read.
  std::function<void(std::string&)> editText;

  template <typename T> void read(const msgpack::object& stored, T& value) const {
    if constexpr (std::is_enum_v<T>) {
      if (stored.as<std::uint64_t>() > static_cast<std::uint64_t>(lastValue(value)))
        throw Error("it holds a value that this dp-hybrid does not know");
      value = static_cast<T>(stored.as<std::uint64_t>());
    } else if constexpr (std::is_integral_v<T>) {
      value = stored.as<T>();
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = textOf(stored);
      if (editText) editText(value);
    } else if constexpr (StoredAsMap<T>) {
      for (const auto& [key, item] : entriesOf(stored))
        read(item, value[get<typename T::key_type>(key)]);
    } else if constexpr (std::ranges::range<T>) {
      if (stored.type != msgpack::type::ARRAY) throw msgpack::type_error();
      if constexpr (requires { value.reserve(0); }) value.reserve(stored.via.array.size);
      for (const msgpack::object& item : std::span(stored.via.array.ptr, stored.via.array.size))
        value.insert(value.end(), get<typename T::value_type>(item));
    } else {
      readFields(entriesOf(stored), value);
    }
  }

  template <typename T> [[nodiscard]] T get(const msgpack::object& stored) const {
    T value{};
    read(stored, value);
    return value;
  }

private:
  using Entries = std::span<const msgpack::object_kv>;

  static std::string_view textOf(const msgpack::object& stored) {
    if (stored.type != msgpack::type::STR) throw msgpack::type_error();
    return {stored.via.str.ptr, stored.via.str.size};
  }

  static Entries entriesOf(const msgpack::object& stored) {
    if (stored.type != msgpack::type::MAP) throw msgpack::type_error();
    return {stored.via.map.ptr, stored.via.map.size};
  }

  template <typename T> void readFields(Entries entries, T& value) const {
    Stored<T>::forEachField(value, [&](std::string_view name, auto& field) {
      const auto found = std::ranges::find_if(
          entries, [&](const msgpack::object_kv& entry) { return textOf(entry.key) == name; });
      if (found == entries.end()) {
        if (kHasOptionalFields<T>) return;
        throw msgpack::type_error();
      }
      read(found->val, field);
      // They are written in this order, so the next search mostly ends at once.
      if (found == entries.begin()) entries = entries.subspan(1);
    });
  }
};

} // namespace dp
