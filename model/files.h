#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace dp {

/// The file's bytes, or nothing if it cannot be read.
std::optional<std::string> readFile(const std::filesystem::path& path);

/// Writes beside the target and renames, so that a failure leaves the old file whole.
void replaceFile(const std::filesystem::path& path, std::string_view bytes);

std::uint64_t contentHash(std::string_view bytes);

/// Of the file's bytes; nothing unless it is a regular file that can be read.
std::optional<std::uint64_t> hashOfFile(const std::filesystem::path& path);

} // namespace dp
